#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "theory/interval.hpp"

namespace genbound {

/// How many times a resample holds each row.
using Multiplicities = std::vector<std::uint32_t>;

/// Draws with replacement as many rows as there are, or as many whole clusters of rows.
class Resampler {
 public:
  /// `clusters` is empty, or has any number for each row: equal numbers make a cluster.
  Resampler(std::size_t rows, std::span<const std::size_t> clusters, std::uint64_t seed);

  /// The number of things that are drawn: clusters, or else rows.
  std::size_t units() const { return units_; }
  /// Depends on the seed and `resample` alone, so threads may share the resamples out.
  Multiplicities draw(std::size_t resample) const;

 private:
  std::vector<std::size_t> unit_of_row_;
  std::size_t units_;
  std::uint64_t seed_;
};

inline constexpr std::size_t default_resamples = 2000;

/// The quantile of sorted values, by linear interpolation. NaN if there are none.
double quantile_of_sorted(std::span<const double> sorted, double probability);

struct Percentiles {
  /// From the 2.5% to the 97.5% quantile of the defined scores; both NaN if there are none.
  Interval interval{undefined, undefined};
  std::size_t undefined_scores = 0;
};
Percentiles percentiles(std::vector<double> scores);

}  // namespace genbound
