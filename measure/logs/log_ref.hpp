#pragma once

#include "measure/logs/loss_curve.hpp"
#include "theory/ref_complexity.hpp"

namespace genbound {

struct LogOptions {
  /// The values to average for the final loss. By default one, or several if the log is noisy.
  std::optional<std::size_t> smooth;
  /// Take each log's first value as its loss before training, whatever its step.
  bool first_is_initial = false;
  /// Or take none for it, even at step 0.
  bool first_is_trained = false;
};

/// What was taken from one log.
struct LogReading {
  LossChange losses;
  std::size_t averaged;
  /// The step of the last value used.
  double step;
  /// The curve's own, and what is in doubt about these losses.
  std::vector<std::string> notes;
};

struct LogRef {
  RefComplexity ref;
  double step;
  /// The signal's first.
  std::vector<LogReading> readings;
  /// Why the initial losses are not known; empty if they are.
  std::string no_initial_loss;
};

/// Algorithm 1 on trainings made elsewhere: `curves` has the real labels' log, then the random
/// labels'. They are compared at the last step that they share.
LogRef ref_from_logs(const std::vector<LoggedCurve>& curves, const LogOptions& options);

}  // namespace genbound
