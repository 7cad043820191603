#include "theory/monitor.hpp"

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "theory/confidence.hpp"

namespace genbound {
namespace {

/// What a bet on "the mean is above w" returns. The cap keeps half of the wealth safe.
double gain(double z, double lambda, double w) {
  return std::min(lambda, 0.5 / w) * (z - w);
}

}  // namespace

Monitor::Monitor(Options options) : options_(options) {
  start_block();
}

void Monitor::start_block() {
  ++blocks_;
  const double share = options_.restart_every == 0 ? 1 : 1 / (blocks_ * (blocks_ + 1));
  block_ = {.threshold = std::log(2 / (options_.delta * share))};
  if (options_.test == Test::change) block_.detector.emplace(options_.null_mean);
}

void Monitor::add(double z) {
  if (block_.rows > 0 && block_.rows == options_.restart_every) start_block();
  const auto t = static_cast<double>(++block_.rows);
  const double variance = block_.squared_deviations / t;  // of the rows before this one
  const double lambda = std::sqrt(2 * block_.threshold / (variance * t * std::log1p(t)));
  block_.log_wealth += std::log1p(gain(z, lambda, options_.null_mean));
  block_.sum += z;
  block_.squared_deviations += std::pow(z - block_.sum / (t + 1), 2);
  if (options_.keeps_rows) block_.bets.push_back({z, lambda});

  ++rows_;
  total_ += z;
  if (block_.detector) block_.detector->add(z, rows_);
  if (alarm_row_ || log_wealth() < block_.threshold) return;
  alarm_row_ = rows_;
  if (block_.detector) change_row_ = block_.detector->change_row();
}

void Monitor::skip() {
  ++rows_;
  ++skipped_;
}

double Monitor::log_wealth() const {
  return block_.detector ? block_.detector->log_wealth() : block_.log_wealth;
}

template <class Visit>
void Monitor::for_each_number(const Visit& visit) {
  std::uint64_t alarm = alarm_row_.value_or(0);
  std::uint64_t change = change_row_.value_or(0);
  visit(blocks_, rows_, skipped_, total_, alarm, change);
  alarm_row_ = alarm > 0 ? std::optional(alarm) : std::nullopt;
  change_row_ = change > 0 ? std::optional(change) : std::nullopt;
  visit(block_.threshold, block_.rows, block_.sum, block_.squared_deviations, block_.log_wealth);
  if (block_.detector) block_.detector->for_each_number(visit);
}

std::vector<double> Monitor::state() const {
  std::vector<double> numbers;
  Monitor(*this).for_each_number(
      [&](const auto&... each) { (numbers.push_back(static_cast<double>(each)), ...); });
  return numbers;
}

void Monitor::resume(std::span<const double> state) {
  if (options_.keeps_rows || state.size() != this->state().size())
    throw std::invalid_argument("this is not the state of such a monitor");
  auto next = state.begin();
  for_each_number(
      [&]<class... Number>(Number&... each) { ((each = static_cast<Number>(*next++)), ...); });
}

/// The w at which the wealth, which falls as w rises, meets the threshold.
double Monitor::lower_end(std::size_t rows, bool mirrored) const {
  const auto surplus = [&](double w) {
    double log_wealth = 0;
    double product = 1;  // a logarithm for every few rows is much faster than one for each
    for (std::size_t i = 0; i < rows; ++i) {
      const auto [z, lambda] = block_.bets[i];
      product *= 1 + gain(mirrored ? 1 - z : z, lambda, w);
      if (i % 32 == 31) log_wealth += std::log(std::exchange(product, 1));
    }
    return log_wealth + std::log(product) - block_.threshold;
  };
  const double at_zero = surplus(0);
  if (at_zero <= 0) return 0;
  std::uintmax_t evaluations = 200;
  const auto close = [](double a, double b) { return b - a < 1e-13; };
  return boost::math::tools::toms748_solve(surplus, 0.0, 1.0, at_zero, surplus(1), close,
                                           evaluations)
      .first;
}

Interval Monitor::interval(std::size_t rows) const {
  return {lower_end(rows, false), 1 - lower_end(rows, true)};
}

double Monitor::mean_after(std::size_t rows) const {
  double total = 0;
  for (std::size_t i = 0; i < rows; ++i) total += block_.bets[i].z;
  return total / static_cast<double>(rows);
}

double mean_upper_limit(std::span<const double> sample, double alpha) {
  // The sample chooses between two limits, so each may fail with chance α/2: one tail of its
  // interval. A sample of zeros and ones is no likelier under any law than under Bernoulli's.
  if (std::any_of(sample.begin(), sample.end(), [](double z) { return z != 0 && z != 1; }))
    return std::min(1.0, confidence::empirical_bernstein(Moments::of(sample), 1, alpha).hi);
  const double ones = std::accumulate(sample.begin(), sample.end(), 0.0);
  return confidence::clopper_pearson(ones, static_cast<double>(sample.size()), alpha).hi;
}

}  // namespace genbound
