#pragma once

#include <optional>
#include <string>

#include "measure/scoring/resample_store.hpp"
#include "theory/grid_scores.hpp"

/// Every score of one measure against a target, each with its reason where it is undefined.
namespace genbound {

/// What all measures are scored against. Each list has a value for each run; NaN is a gap.
struct ScoringPlan {
  std::vector<double> target;
  /// Empty for no partial correlation.
  std::vector<double> control;
  /// For each axis, a number that stands for each run's value.
  std::vector<std::vector<std::int32_t>> axes;
  double test_size = 10000;
  /// By default fewer for many rows, so that the time stays in seconds.
  std::optional<std::size_t> resamples;
  std::uint64_t seed = 1;
  /// With axes: the correlations are of each configuration's mean, and not of the runs.
  bool average_runs = false;
  /// How reasons speak of the two.
  std::string measure_words = "the column";
  std::string control_words = "the control";
  /// May be null. It saves time, and changes no number.
  ResampleStore* store = nullptr;
};

struct Score {
  double value = undefined;
  /// Why there is no value, or else no interval.
  std::string reason;
  Interval interval{undefined, undefined};
  std::size_t undefined_resamples = 0;
};

struct GridScores {
  std::size_t configurations = 0;
  Score granulated_kendall;
  std::vector<Score> kendall_by_axis;
  Score mutual_information;
  SignErrors sign_errors;
  std::string sign_error_reason;
};

struct MeasureScores {
  /// The runs that have both the measure and the target.
  std::size_t n = 0;
  /// What is correlated: those runs, or their configurations' means.
  std::size_t points = 0;
  std::size_t resamples = 0;
  Score pearson, spearman, kendall;
  /// The runs that have the control too.
  std::size_t partial_n = 0;
  std::optional<Score> partial;
  std::optional<GridScores> grid;
};

/// The correlations alone. With axes, the bootstrap resamples whole configurations.
MeasureScores correlate_measure(const std::vector<double>& measure, const ScoringPlan& plan);

/// Those, and with axes the grid scores.
MeasureScores score_measure(const std::vector<double>& measure, const ScoringPlan& plan);

}  // namespace genbound
