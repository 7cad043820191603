#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "theory/interval.hpp"

namespace genbound {

/// A sample's size, mean, spread and extremes, in constant memory.
struct Moments {
  double count = 0;
  double mean = 0;
  double squared_deviations = 0;
  double min = infinity;
  double max = -infinity;

  static Moments of(std::span<const double> values) {
    Moments m;
    if (values.empty()) return m;
    m.count = static_cast<double>(values.size());
    // Summing offsets from the first value keeps a constant sample's mean exact.
    double offsets = 0;
    for (const double x : values) {
      offsets += x - values[0];
      m.min = std::min(m.min, x);
      m.max = std::max(m.max, x);
    }
    m.mean = values[0] + offsets / m.count;
    for (const double x : values) m.squared_deviations += (x - m.mean) * (x - m.mean);
    return m;
  }

  void merge(const Moments& other) {
    if (other.count == 0) return;
    const double share = other.count / (count + other.count);
    const double shift = other.mean - mean;
    squared_deviations += other.squared_deviations + shift * count * shift * share;
    mean += shift * share;
    count += other.count;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
  }

  double variance() const { return count > 1 ? squared_deviations / (count - 1) : undefined; }
  double standard_error() const { return std::sqrt(variance() / count); }

  /// The part of the squared deviations that the most extreme value supplies.
  double largest_share() const {
    const double extreme = std::max(max - mean, mean - min);
    return squared_deviations > 0 ? extreme * extreme / squared_deviations : 0;
  }
};

}  // namespace genbound
