#pragma once

#include <cmath>

/// Hoeffding's inequality for the mean of k values in [0, 1], as the online paper uses it.
namespace genbound::hoeffding {

/// The deviation ε at which 2 exp(−2kε²), the limit on its chance either way, is δ.
inline double deviation(double k, double delta) {
  return std::sqrt(std::log(2 / delta) / (2 * k));
}

}  // namespace genbound::hoeffding
