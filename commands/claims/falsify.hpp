#pragma once

#include "check/search/falsify.hpp"
#include "commands/claims/claim_source.hpp"

namespace genbound::commands {

struct FalsifyRequest : RunRequest {
  Text id;
  ClaimSource claims;
  Count evaluations;
  /// In seconds.
  std::optional<double> budget;
  double alpha = Settings().alpha;

  Options options();
};

struct FalsifyResult {
  Output output;
  Falsification falsification;
};

FalsifyResult execute(const FalsifyRequest& request, const Context& context);
Command falsify_command();

}  // namespace genbound::commands
