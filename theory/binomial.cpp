#include "theory/binomial.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>

namespace genbound {

CountLaw binomial_law(std::int64_t n, double p, double cutoff) {
  if (n == 0 || p == 0) return {0, {1}};
  if (p == 1) return {n, {1}};
  const auto size = static_cast<double>(n);
  const double odds = p / (1 - p);
  const double mode = std::min(size, std::floor((size + 1) * p));
  const double peak = boost::math::pdf(boost::math::binomial(size, p), mode);

  CountLaw law;
  double k = mode;
  for (double term = peak; k >= 0 && term >= cutoff; --k) {
    law.probabilities.push_back(term);
    term *= k / ((size - k + 1) * odds);
  }
  law.first = static_cast<std::int64_t>(k) + 1;
  std::reverse(law.probabilities.begin(), law.probabilities.end());
  k = mode;
  for (double term = peak; k < size; ++k) {
    term *= (size - k) * odds / (k + 1);
    if (term < cutoff) break;
    law.probabilities.push_back(term);
  }
  return law;
}

}  // namespace genbound
