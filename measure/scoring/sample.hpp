#pragma once

#include "measure/scoring/scoring.hpp"

namespace genbound {

/// The points that are scored, by rising measure and then target. None has a gap.
struct Sample {
  std::vector<double> measure, target, control;
  /// The number of runs that the points stand for.
  std::size_t runs = 0;
  std::vector<Configuration> grid;
  /// Each point's place in `grid`. Both are empty unless the points are runs, and there are axes.
  std::vector<std::size_t> clusters;
};

enum class Control { ignored, needed };

/// A point for each run that lacks none of the values in use.
Sample sample_of_runs(const std::vector<double>& measure, const ScoringPlan& plan, Control control);
/// A point for each configuration: the mean of those of its runs.
Sample sample_of_means(const std::vector<double>& measure, const ScoringPlan& plan,
                       Control control);

}  // namespace genbound
