#pragma once

#include "sim/online/world.hpp"
#include "sim/simulation.hpp"

namespace genbound::online {

/// A model's true risk, its risk against the clean labels, and its training risk.
struct Risks {
  double risk;
  double clean;
  double empirical;
};

using Visit =
    std::function<void(const Risks& old_model, const Risks& new_model, double probability)>;

/// The exact joint law of the two models' risks, where the synthetic world has one: the fixed
/// learner, and the table learner with one cell and two classes or without noise. Returns false,
/// having visited nothing, if there is none or it would take too long.
bool enumerate_risks(std::string_view learner, const World& world, std::int64_t n,
                     std::int64_t added, const Enumeration& request, const Visit& visit);

}  // namespace genbound::online
