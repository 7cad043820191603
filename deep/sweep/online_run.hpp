#pragma once

#include "deep/online.hpp"

namespace genbound::deep {

/// Corollary 1's δ, for each of the two models.
inline constexpr double corollary_delta = 0.05;

/// From an old model to a new one: G = |R_old − R_new| − |R̂_old − R̂_new|, with the test set's mean
/// standing in for R.
struct RiskChange {
  double g_zero_one = undefined;
  double g_loss = undefined;
  /// Corollary 1's right side, for a loss in [0, 1].
  double bound = undefined;
};

/// A configuration of an online sweep whose training has ended.
struct OnlineRun {
  bool diverged;
  /// From the first part on.
  std::vector<OnlineStep> steps;
  /// `changes[t]` leads from step t to step t + 1.
  std::vector<RiskChange> changes = {};

  /// The rest is NaN if it diverged.
  double first_test_accuracy = undefined;
  Performance last_train = {};
  Performance last_test = {};
  double g_zero_one_max = undefined;
  double g_loss_max = undefined;
  double steps_above_bound = undefined;
  /// From the first model to the last.
  RiskChange overall = {};
};

/// `steps` are what `run_online` gave for the run's Δ. Those after the last part are left out.
OnlineRun online_run_of(std::vector<OnlineStep> steps, std::size_t parts);

}  // namespace genbound::deep
