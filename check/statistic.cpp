#include "check/statistic.hpp"

#include "check/evaluate.hpp"
#include "theory/confidence.hpp"
#include "theory/tolerance.hpp"

namespace genbound {
namespace {

/// Trial i adds to group i mod this; the median of means pools groups into its blocks.
constexpr std::size_t groups = 1024;
/// The cap lies this many times as far from the value's limit as the boundary does.
constexpr double cap_distance = 32;
constexpr double heaviest_share = 0.1;

Interval per_trial_range(const Expr& expr, const Simulation& simulation) {
  return range_of(expr,
                  [&](const Node& column) { return simulation.quantities()[column.index].range; });
}

Tally::Draw closest_draw(const std::vector<double>& smaller, const std::vector<double>& larger,
                         std::span<const double> probabilities) {
  Tally::Draw closest;
  for (std::size_t i = 0; i < smaller.size(); ++i) {
    const double excess = tied(smaller[i], larger[i]) ? 0 : relative_excess(smaller[i], larger[i]);
    const bool possible = probabilities.empty() || probabilities[i] > 0;
    if (possible && excess > closest.excess) closest = {excess, smaller[i], larger[i]};
  }
  return closest;
}

}  // namespace

double relative_excess(double a, double b) {
  if (a == b) return 0;
  if (std::isnan(a) || std::isnan(b)) return undefined;
  if (std::isinf(a) || std::isinf(b)) return a > b ? 1 : -1;
  return (a / 2 - b / 2) / (std::abs(a) / 2 + std::abs(b) / 2);
}

Interval proven_range(const Expr& expr, const std::vector<Scope>& scopes) {
  return range_of(expr, [&](const Node& mean) {
    return per_trial_range(mean.args.at(0), *scopes[mean.index].point->simulation);
  });
}

Statistic::Statistic(std::shared_ptr<Point> point, Expr per_trial, Kind kind)
    : point_(std::move(point)),
      per_trial_(std::move(per_trial)),
      kind_(kind),
      range_(per_trial_range(per_trial_, *point_->simulation)),
      loose_range_(range_of(
          per_trial_,
          [&](const Node& column) {
            const Quantity& quantity = point_->simulation->quantities()[column.index];
            return interval::intersect(quantity.range, Interval::around(0, quantity.loose_limit));
          })),
      event_(is_event(per_trial_, *point_->simulation)) {}

std::uint64_t Statistic::non_finite() const {
  return tally_.not_numbers + tally_.plus_infinities + tally_.minus_infinities;
}

void Statistic::set_variance(double variance) {
  variance_ = variance;
  if (std::isfinite(variance) && !range_.bounded()) group_sums_.resize(groups);
}

void Statistic::set_boundary(double mean) {
  if (range_.bounded() || !group_sums_.empty() || !std::isfinite(mean)) return;
  if (std::isfinite(range_.lo) && mean > range_.lo) {
    cap_ = {range_.lo, range_.lo + cap_distance * (mean - range_.lo)};
  } else if (std::isfinite(range_.hi) && mean < range_.hi) {
    cap_ = {range_.hi - cap_distance * (range_.hi - mean), range_.hi};
  }
}

Tally Statistic::digest(const Trials& trials, std::span<const double> probabilities) const {
  const std::size_t count = probabilities.empty() ? trials.count() : probabilities.size();
  Tally tally{.first = trials.first()};
  if (kind_ == Kind::closest_draw) {
    tally.closest = closest_draw(values_on(per_trial_->args[0], trials, count),
                                 values_on(per_trial_->args[1], trials, count), probabilities);
    return tally;
  }
  std::vector<double> values = values_on(per_trial_, trials, count);
  if ((kind_ == Kind::quantile && trials.first() < kept_values) || !group_sums_.empty()) {
    tally.values = values;
  }
  for (std::size_t i = 0; i < probabilities.size(); ++i) {
    if (probabilities[i] > 0) tally.weighted_sum += probabilities[i] * values[i];
  }
  if (!probabilities.empty()) return tally;
  if (cap_) {
    std::vector<double> capped = values;
    for (double& value : capped) value = std::clamp(value, cap_->lo, cap_->hi);
    tally.capped = Moments::of(capped);
  }
  std::erase_if(values, [&](double value) {
    if (std::isfinite(value)) return false;
    ++(std::isnan(value) ? tally.not_numbers
       : value > 0       ? tally.plus_infinities
                         : tally.minus_infinities);
    return true;
  });
  tally.finite = Moments::of(values);
  return tally;
}

void Statistic::merge(const Tally& chunk) {
  tally_.finite.merge(chunk.finite);
  tally_.capped.merge(chunk.capped);
  tally_.not_numbers += chunk.not_numbers;
  tally_.plus_infinities += chunk.plus_infinities;
  tally_.minus_infinities += chunk.minus_infinities;
  tally_.weighted_sum += chunk.weighted_sum;
  if (chunk.closest.excess > tally_.closest.excess) tally_.closest = chunk.closest;
  if (kind_ == Kind::quantile) {
    tally_.values.insert(tally_.values.end(), chunk.values.begin(), chunk.values.end());
  } else {
    for (std::size_t i = 0; i < chunk.values.size(); ++i) {
      group_sums_[(chunk.first + i) % groups] += chunk.values[i];
    }
  }
}

bool Statistic::is_heavy_tailed() const {
  const Moments& sample = tally_.finite;
  // A spread that is only rounding has no tail.
  const bool constant = nearly_equal(sample.min, sample.max) || tied(sample.min, sample.max);
  return !exact_ && !range_.bounded() && group_sums_.empty() &&
         (std::isinf(variance_) || (!constant && !(sample.largest_share() <= heaviest_share)));
}

double Statistic::mean() const {
  if (exact_) return event_ ? std::min(tally_.weighted_sum, 1.0) : tally_.weighted_sum;
  if (non_finite() > 0) {
    return (tally_.not_numbers > 0 ? undefined : 0) + (tally_.plus_infinities > 0 ? infinity : 0) -
           (tally_.minus_infinities > 0 ? infinity : 0);
  }
  const Moments& sample = tally_.finite;
  return event_ ? std::round(sample.mean * sample.count) / sample.count : sample.mean;
}

Estimate Statistic::mean(double alpha, bool student) const {
  if (exact_) return Estimate::exactly(mean());
  if (non_finite() > 0) return {mean(), {}, Evidence::asymptotic};
  const Moments& sample = tally_.finite;
  Estimate estimate{mean(), {}, Evidence::finite_sample};
  if (event_) {
    estimate.interval =
        confidence::clopper_pearson(std::round(sample.mean * sample.count), sample.count, alpha);
  } else if (range_.bounded() && !student) {
    estimate.interval = confidence::empirical_bernstein(sample, range_.width(), alpha);
  } else if (loose_range_.bounded() && is_heavy_tailed()) {
    estimate.interval = confidence::empirical_bernstein(sample, loose_range_.width(), alpha);
  } else if (!group_sums_.empty()) {
    estimate.interval =
        confidence::median_of_means(group_sums_, sample.count / groups, variance_, alpha);
  } else {
    estimate.evidence = Evidence::asymptotic;
    if (!is_heavy_tailed()) estimate.interval = confidence::student(sample, alpha);
  }
  // Rounding can put a mean a hair outside its range; the interval must not turn inside out.
  const Interval allowed{std::min(range_.lo, sample.mean), std::max(range_.hi, sample.mean)};
  estimate.interval = interval::intersect(estimate.interval, allowed);
  return estimate;
}

Interval Statistic::capped_limit(double alpha) const {
  if (!cap_ || exact_ || tally_.not_numbers > 0) return {};
  const Interval capped = confidence::empirical_bernstein(tally_.capped, cap_->width(), alpha);
  return std::isfinite(range_.lo) ? Interval{capped.lo, infinity} : Interval{-infinity, capped.hi};
}

Estimate Statistic::quantile(double level, double alpha) const {
  std::vector<double> values = tally_.values;
  std::replace_if(
      values.begin(), values.end(), [](double x) { return std::isnan(x); }, infinity);
  const auto [value, interval] = confidence::quantile(std::move(values), level, alpha);
  return {value, interval, Evidence::finite_sample};
}

}  // namespace genbound
