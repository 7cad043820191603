#pragma once

#include "cli/command.hpp"
#include "deep/sweep/experiment.hpp"

/// What `deep sweep` and `deep online` share.
namespace genbound::cli {

/// An option for each of these settings, and those for the data, the device, shards and output.
std::vector<Option> experiment_options(const std::vector<ParameterSpec>& settings);

/// Applies the command line's overrides, and runs, merges and reports; or only counts.
ExitCode run_experiment(deep::Experiment experiment, const Arguments& arguments);

}  // namespace genbound::cli
