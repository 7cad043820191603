#pragma once

#include "check/claims/claim.hpp"
#include "commands/run.hpp"

/// What the commands on claims share.
namespace genbound::commands {

/// The built-in claims, or a user's.
struct ClaimSource {
  Text file;

  Option option();
  /// `ids` are those that the user asked for. A file's content becomes part of the run's identity.
  std::vector<Claim> load(const Texts& ids, const Lent& lent, Run* run = nullptr) const;
};

Option ids_option(Texts& ids);
Option alpha_option(double& alpha);

}  // namespace genbound::commands
