#pragma once

#include "sim/online/trial.hpp"
#include "sim/simulation.hpp"

namespace genbound::online {

using ExactRisks = RisksOf<Real>;
using Visit = std::function<void(const ExactRisks& old_model, const ExactRisks& new_model,
                                 const Real& probability)>;

/// The exact joint law of the two models' risks, where the synthetic world has one: the fixed
/// learner, and the table learner with one cell and two classes or without noise. Returns nothing,
/// having visited nothing, if there is none or it would take too long.
std::optional<Listed> list_risks(std::string_view learner, const World& world, Sizes sizes,
                                 const Listing& request, const Visit& visit);

}  // namespace genbound::online
