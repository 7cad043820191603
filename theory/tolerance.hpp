#pragma once

#include <algorithm>
#include <cmath>

namespace genbound {

/// Exact sides of a claim count as equal within this relative distance.
inline constexpr double exact_tolerance = 1e-9;

/// Per-trial values count as equal within this distance (relative above 1). Risks lie on lattices,
/// so true ties are common and must not be decided by rounding.
inline constexpr double tie_tolerance = 1e-12;

inline bool tied(double a, double b) {
  const double scale = std::max(1.0, std::min(std::abs(a), std::abs(b)));
  return a == b || (std::isfinite(scale) && std::abs(a - b) <= tie_tolerance * scale);
}

inline bool clearly_less(double a, double b) {
  return a < b && !tied(a, b);
}

inline bool nearly_equal(double a, double b) {
  const double scale = std::max(std::abs(a), std::abs(b));
  return a == b || (std::isfinite(scale) && std::abs(a - b) <= exact_tolerance * scale);
}

}  // namespace genbound
