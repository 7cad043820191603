#pragma once

#include <span>
#include <vector>

#include "theory/interval.hpp"
#include "theory/moments.hpp"

/// Confidence intervals. Each misses its target with probability at most `alpha`, half per tail.
namespace genbound::confidence {

/// For a probability, from `events` in `trials`.
Interval clopper_pearson(double events, double trials, double alpha);

/// For the mean of values confined to a range of the given width (Maurer and Pontil).
Interval empirical_bernstein(const Moments& sample, double range_width, double alpha);

/// For any mean, but only as the sample grows: heavy tails break it.
Interval student(const Moments& sample, double alpha);

/// For the mean of values whose variance is proven to be at most `variance`. The sample comes as
/// the sums of equal, disjoint groups of `group_size` values, which are pooled into blocks.
Interval median_of_means(std::span<const double> group_sums, double group_size, double variance,
                         double alpha);

struct Quantile {
  double value;
  Interval interval;
};

/// The sample's quantile at `level`, between two order statistics.
Quantile quantile(std::vector<double> sample, double level, double alpha);

/// The trials, all without failure, after which Clopper–Pearson puts a failure rate under `rate`.
double trials_to_certify(double rate, double alpha);

}  // namespace genbound::confidence
