#pragma once

#include "check/claims/claim.hpp"

namespace genbound {

namespace model {
struct Choice;
}

/// A model's parameters have no defaults, so this gives each block a value for all of them:
/// - without a grid, the blocks are a spread of points from the search;
/// - a key that a block omits takes its `let` value, or else the middle of its search range;
/// - each block is repeated for a few patterns of the `any_…` names, which the search may choose.
void complete_grid(Claim& claim, const std::vector<model::Choice>& choices);

/// Whether an assumption fails at the block's first cell, as far as that shows without the model.
bool is_excluded_by_keys(const Claim& claim, const Block& block);

/// The same question for any setting, and for each part of an assumption on its own.
std::function<bool(const Parameters&)> exclusion_by_keys(Claim claim);

/// The claim's first cell, with the first value of each of these axes in place of its own.
Parameters first_setting(const Claim& claim, const std::vector<Axis>& overrides);

}  // namespace genbound
