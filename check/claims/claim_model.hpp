#pragma once

#include "check/claims/claim.hpp"

/// How a claim takes a model, or a function, in place of a built-in simulator.
namespace genbound {

namespace model {
struct Model;
}
struct TrialFunction;

/// A name, and where the claim file has it.
struct PlacedName {
  std::string name;
  Place place;
};

/// Makes the model the claim's simulator, once all else of the claim is read. The keys of the grid
/// and the search become parameters, and the grid is completed, so that each block gives every one
/// a value. Throws an InputError for a mistake that shows without running the model. Returns the
/// model's size in terms.
std::size_t adopt_model(Claim& claim, const std::shared_ptr<const model::Model>& parsed,
                        const std::vector<PlacedName>& whole);

/// The same for a function. It is tried out at the first cell that the assumptions allow, to
/// learn what it returns. The claim's model then has a text, but is not `parsed`.
void adopt_function(Claim& claim, const std::shared_ptr<const TrialFunction>& function,
                    const std::vector<PlacedName>& whole);

}  // namespace genbound
