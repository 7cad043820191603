#pragma once

#include "sim/simulation.hpp"

/// What a simulation knows exactly, as enclosures at the working precision. One that answers only
/// in doubles is trusted to nine digits.
namespace genbound {

Real enclose(const Constant& constant, const ExactParameters& given);
ClosedForms closed_forms_of(const Simulation& simulation, const ExactParameters& given);
std::optional<Listed> outcomes_of(const Simulation& simulation, const Listing& request);

/// What trials' doubles say of the quantity's true values, at a glance and in full.
std::vector<Interval> true_ranges(const Quantity& quantity, std::span<const double> values);
Real true_value(const Quantity& quantity, double value);

}  // namespace genbound
