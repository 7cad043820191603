#pragma once

#include <cstdint>
#include <vector>

namespace genbound {

/// A run of consecutive counts and their probabilities.
struct CountLaw {
  std::int64_t first = 0;
  std::vector<double> probabilities;
};

/// Every count of Bin(n, p) whose probability is at least `cutoff`. Each term has a small relative
/// error, so far tails can be added up directly.
CountLaw binomial_law(std::int64_t n, double p, double cutoff);

}  // namespace genbound
