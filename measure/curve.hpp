#pragma once

#include <vector>

namespace genbound {

/// A training loss over time, with rising steps.
struct Curve {
  std::vector<double> steps;
  std::vector<double> losses;
};

}  // namespace genbound
