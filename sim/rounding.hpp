#pragma once

#include <algorithm>
#include <span>

/// Allowances for the rounding of simulators that train in doubles.
namespace genbound {

/// The part of its size by which a loss may be off after so many steps.
inline double rounding_after(std::size_t steps) {
  return 1e-12 + 1e-15 * static_cast<double>(steps);
}

/// To add to a sum of these values' squares, so that it and its square are 0 only if they all are.
inline double underflow_of(std::span<const double> values) {
  return std::all_of(values.begin(), values.end(), [](double x) { return x == 0; }) ? 0 : 1e-140;
}

}  // namespace genbound
