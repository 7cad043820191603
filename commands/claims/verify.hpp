#pragma once

#include "check/verdict/verify.hpp"
#include "commands/claims/claim_source.hpp"
#include "commands/inputs.hpp"

namespace genbound::commands {

struct VerifyRequest : RunRequest {
  Texts ids;
  ClaimSource claims;
  /// Lists and draws every built-in claim, and not only the theorems.
  bool all = false;
  Text preset;
  /// Each is KEY=V1,V2.
  Texts set;
  double alpha = Settings().alpha;
  Count max_trials;
  Text shard;
  /// In place of claims: a table of trials, a statement on its columns, and their ranges.
  Text samples;
  Text statement;
  Texts ranges;
  DataRequest data;
  bool rare = false;

  Options options();
  std::vector<Claim> chosen_claims(Run& run) const;
  /// Without the table of `data`.
  Settings settings(const Context& context) const;
};

struct VerifyResult {
  Output output;
  /// Empty for a shard, which gives no verdicts.
  std::optional<Verification> verification;
};

VerifyResult execute(const VerifyRequest& request, const Context& context);
Command verify_command();

}  // namespace genbound::commands
