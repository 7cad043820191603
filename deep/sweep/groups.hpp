#pragma once

#include "deep/sweep/plan.hpp"
#include "deep/sweep/run.hpp"

namespace genbound::deep {

/// The REF paper's authors leave out runs with a lower test accuracy.
inline constexpr double least_accuracy = 0.4;

/// How a group's REF runs went.
struct GroupSummary {
  Group group;
  /// Empty if the paper has no row for it.
  Parameters paper;
  /// The runs that are done; and of those, the ones with `least_accuracy` and with memorised noise.
  std::size_t done = 0;
  std::size_t accurate = 0;
  std::size_t noise_memorised = 0;
  /// Over the runs where it is finite.
  double mean_train_loss = undefined;
  double mean_noise_loss = undefined;
  double mean_test_accuracy = undefined;
};

/// `runs` are in the order of the plan's configurations.
std::vector<GroupSummary> summarise_groups(const Plan& plan, const std::vector<SweepRun>& runs);

}  // namespace genbound::deep
