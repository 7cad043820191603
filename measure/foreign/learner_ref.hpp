#pragma once

#include <vector>

#include "base/progress.hpp"
#include "theory/ref_complexity.hpp"

/// REF for a learner that another library trains.
namespace genbound {

struct TrainingLabels {
  /// 0 if the values are to be regressed. Otherwise each value is a class, from 0.
  std::size_t classes = 0;
  std::vector<double> values;
};

/// One training, on its own labels.
struct FitOutcome {
  LossChange loss;
  /// The initial loss if batch norm uses each batch's statistics, for a network that has it.
  double batch_initial_loss = undefined;
  /// After training, for classes.
  double accuracy = undefined;
};

/// Trains from the same start every time. Run 0 is on the real labels.
using Fitter = std::function<FitOutcome(const std::vector<double>& labels, std::size_t run)>;

struct NoiseRuns {
  std::size_t repeats = 5;
  std::uint64_t seed = 1;
  ProgressSink progress = {};
};

struct LearnerRef {
  /// The real labels' first.
  std::vector<FitOutcome> fits;
  RefComplexity ref;
  bool noise_memorised = false;
};

/// Algorithm 1 of the REF paper, with the random labels of `ref_from_table`. Labels that leave
/// nothing to learn, and a loss that is negative or not finite, are InputErrors.
LearnerRef ref_from_learner(const TrainingLabels& real, const Fitter& fit, const NoiseRuns& runs);
LearnerRef ref_from_fits(std::vector<FitOutcome> fits);

}  // namespace genbound
