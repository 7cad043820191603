#pragma once

#include "commands/claims/claim_source.hpp"

namespace genbound::commands {

struct ClaimsRequest : Request {
  Texts ids;
  ClaimSource claims;

  Options options();
};

struct ClaimsResult {
  Output output;
  std::vector<Claim> claims;
};

ClaimsResult execute(const ClaimsRequest& request, const Context& context);
Command claims_command();

}  // namespace genbound::commands
