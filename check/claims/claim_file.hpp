#pragma once

#include "check/claims/claim.hpp"

namespace genbound {

/// The version of claim files that this release reads.
inline constexpr int claim_format = 1;
inline constexpr std::size_t largest_claim_file = 1U << 20U;

struct TrialFunction;
/// A claim may name one of these as its simulator.
using TrialFunctions = std::map<std::string, std::shared_ptr<const TrialFunction>>;

/// Reads and checks a claim file's text. Any fault is an InputError with its line and column.
std::vector<Claim> parse_claims(std::string_view text, const std::string& origin);
std::vector<Claim> parse_claims(std::string_view text, const std::string& origin,
                                const TrialFunctions& functions);

}  // namespace genbound
