#pragma once

#include <span>

#include "theory/interval.hpp"

namespace genbound {

/// Kendall's τb, over all pairs: for short lists. NaN if either list is constant.
inline double kendall(std::span<const double> x, std::span<const double> y) {
  const auto order = [](double a, double b) { return a < b ? -1.0 : a > b ? 1.0 : 0.0; };
  double agreement = 0;
  double untied_x = 0;
  double untied_y = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      agreement += order(x[i], x[j]) * order(y[i], y[j]);
      untied_x += std::abs(order(x[i], x[j]));
      untied_y += std::abs(order(y[i], y[j]));
    }
  }
  return agreement / std::sqrt(untied_x * untied_y);
}

}  // namespace genbound
