#pragma once

#include "base/shard.hpp"
#include "check/verdict/settings.hpp"
#include "cli/run.hpp"

/// `verify` as one of several processes, and the merge of their work.
namespace genbound::cli {

/// Shards need a folder to meet in. Without one, a launcher's processes each run everything.
Shard shard_to_run(const Arguments& arguments);
ExitCode run_shard(const std::vector<Claim>& claims, const Settings& settings, const Shard& shard,
                   const Arguments& arguments, Run& run);

struct MergedVerify {
  std::string table;
  ExitCode code;
};
/// Writes the result.json of a folder that has shards and no result yet; else does nothing.
std::optional<MergedVerify> merge_verify(const std::filesystem::path& folder);

}  // namespace genbound::cli
