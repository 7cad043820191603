#pragma once

#include "sim/model/exact/outcome_space.hpp"
#include "sim/simulation.hpp"

namespace genbound::model {

/// Runs every outcome through the engine, in doubles. Values keep to their quantities' rounding,
/// or have a wider one that was measured, and probabilities have nine digits or more. Returns
/// nothing, having reported nothing, if the work passes the limit. Throws a Fault.
std::optional<Listed> list_in_batches(const Program& program, const OutcomeSpace& space,
                                      std::span<const Quantity> quantities,
                                      std::span<const std::size_t> needed, const Listing& request);

}  // namespace genbound::model
