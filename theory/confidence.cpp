#include "theory/confidence.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <numeric>

namespace genbound::confidence {

Interval clopper_pearson(double events, double trials, double alpha) {
  const double others = trials - events;
  return {events == 0 ? 0 : boost::math::ibeta_inv(events, others + 1, alpha / 2),
          others == 0 ? 1 : boost::math::ibetac_inv(events + 1, others, alpha / 2)};
}

Interval empirical_bernstein(const Moments& sample, double range_width, double alpha) {
  if (sample.count < 2) return {};
  const double log_term = std::log(4 / alpha);
  return Interval::around(sample.mean, std::sqrt(2 * sample.variance() * log_term / sample.count) +
                                           7 * range_width * log_term / (3 * (sample.count - 1)));
}

Interval student(const Moments& sample, double alpha) {
  if (sample.count < 2 || !std::isfinite(sample.variance())) return {};
  const boost::math::students_t law(sample.count - 1);
  const double critical = boost::math::quantile(boost::math::complement(law, alpha / 2));
  return Interval::around(sample.mean, critical * sample.standard_error());
}

Interval median_of_means(std::span<const double> group_sums, double group_size, double variance,
                         double alpha) {
  const auto blocks = static_cast<std::size_t>(std::ceil(8 * std::log(1 / alpha)));
  const std::size_t groups_per_block = group_sums.size() / blocks;
  const double block_size = group_size * static_cast<double>(groups_per_block);
  if (block_size == 0) return {};
  std::vector<double> means;
  for (std::size_t b = 0; b < blocks; ++b) {
    const auto block = group_sums.subspan(b * groups_per_block, groups_per_block);
    means.push_back(std::accumulate(block.begin(), block.end(), 0.0) / block_size);
  }
  std::sort(means.begin(), means.end());
  return Interval::around(means[blocks / 2], 2 * std::sqrt(variance / block_size));
}

Quantile quantile(std::vector<double> sample, double level, double alpha) {
  std::sort(sample.begin(), sample.end());
  const auto size = static_cast<double>(sample.size());
  const auto ranked = [&](double rank) {
    if (rank < 1) return -infinity;
    return rank > size ? infinity : sample[static_cast<std::size_t>(rank) - 1];
  };
  // The number of values under the true quantile is binomial; Boost rounds its quantiles outward.
  const boost::math::binomial below(size, level);
  return {ranked(std::max(1.0, std::ceil(level * size))),
          {ranked(boost::math::quantile(below, alpha / 2)),
           ranked(boost::math::quantile(boost::math::complement(below, alpha / 2)) + 1)}};
}

double trials_to_certify(double rate, double alpha) {
  return rate > 0 ? std::log(alpha / 2) / std::log1p(-std::min(rate, 1.0)) : infinity;
}

}  // namespace genbound::confidence
