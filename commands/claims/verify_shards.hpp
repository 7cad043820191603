#pragma once

#include "base/shard.hpp"
#include "commands/claims/verify.hpp"

/// `verify` as one of several processes, and the merge of their work.
namespace genbound::commands {

/// Shards need a folder to meet in. Without one, a launcher's processes each run everything.
Shard shard_to_run(const VerifyRequest& request, const Context& context);
Output run_shard(const std::vector<Claim>& claims, const Settings& settings, const Shard& shard,
                 const VerifyRequest& request, Run& run);

/// Writes the result.json of a folder that has shards and no result yet; else does nothing.
std::optional<Output> merge_verify(const std::filesystem::path& folder, const Context& context);

}  // namespace genbound::commands
