#pragma once

#include "check/claims/claim.hpp"

namespace genbound {

/// The claims of theory/claims/, which are compiled into the program.
const std::vector<Claim>& builtin_claims();

/// The claims whose ID is a prefix, or starts with one and a dot; all of them if there is no
/// prefix. A prefix that selects nothing is an InputError.
std::vector<Claim> select_claims(const std::vector<Claim>& claims,
                                 const std::vector<std::string>& prefixes);

}  // namespace genbound
