#pragma once

#include "deep/sweep/plan.hpp"

/// From a sweep's runs, in the order of its configurations, to the rest of its result.
namespace genbound::deep {

/// The REF paper's authors leave out runs with a lower test accuracy.
inline constexpr double least_accuracy = 0.4;

/// `groups`, and `correlations` for each group, subset of runs, target and measure.
Json correlations_of(const Plan& plan, const Json& runs, const std::vector<std::string>& baselines);

/// The fields of one online run, with G at each of its `steps`, from what `run_online` gave for Δ.
Json online_record(Json steps, std::size_t parts);
/// `cells`: the online runs' means over their seeds, step by step.
Json online_cells(const Plan& plan, const Json& runs);

}  // namespace genbound::deep
