#pragma once

#include <cmath>

/// Hoeffding's inequality for the mean of k values in [0, 1], as the online paper uses it.
namespace genbound::hoeffding {

/// ln u_k, where u_k = 2 exp(−2kε²) bounds the chance of a deviation of ε either way.
inline double log_tail(double k, double epsilon) {
  return std::log(2.0) - 2 * k * epsilon * epsilon;
}

/// The deviation ε at which u_k = δ.
inline double deviation(double k, double delta) {
  return std::sqrt(std::log(2 / delta) / (2 * k));
}

/// The one-sided deviation for a mean of k differences of two losses, whose range is 2.
inline double paired_deviation(double k, double delta) {
  return std::sqrt(2 * std::log(1 / delta) / k);
}

}  // namespace genbound::hoeffding
