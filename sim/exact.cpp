#include "sim/exact.hpp"

#include <algorithm>

namespace genbound {
namespace {

constexpr double error_of_a_double_formula = 1e-9;
/// A trial that overflowed is taken to have passed this, whose square a double still holds.
constexpr double least_overflow = 1e150;

Real roughly(double value) {
  return Real::around(value, error_of_a_double_formula * std::abs(value));
}

}  // namespace

Real enclose(const Constant& constant, const ExactParameters& given) {
  if (constant.formula) return constant.formula(given);
  if (std::abs(constant.complement) < 0.5) return 1 - roughly(constant.complement);
  const bool count = constant.value == std::trunc(constant.value) && std::abs(constant.value) < 1e9;
  return count ? Real::decimal(constant.value) : roughly(constant.value);
}

ClosedForms closed_forms_of(const Simulation& simulation, const ExactParameters& given) {
  ClosedForms forms = simulation.closed_forms(given);
  if (!forms.empty()) return forms;
  const std::vector<double> means = simulation.exact_means();
  for (std::size_t q = 0; q < means.size(); ++q) {
    if (std::isfinite(means[q])) forms[simulation.quantities()[q].name] = roughly(means[q]);
  }
  return forms;
}

std::optional<Listed> outcomes_of(const Simulation& simulation, const Listing& request) {
  if (simulation.lists_outcomes()) return simulation.list_outcomes(request);
  Listed listed;
  std::vector<Real> row(simulation.quantities().size());
  const auto receive = [&](const Trials& outcomes, std::span<const double> probabilities) {
    for (std::size_t i = 0; i < probabilities.size(); ++i) {
      if (probabilities[i] == 0) continue;
      for (std::size_t q = 0; q < row.size(); ++q)
        row[q] = true_value(simulation.quantities()[q], outcomes.column(q)[i]);
      request.receive(row, roughly(probabilities[i]));
      listed.work += request.cost_of_outcome;
    }
  };
  const bool answered = simulation.enumerate({request.needed, 0, request.work_limit, receive});
  return answered ? std::optional(listed) : std::nullopt;
}

std::vector<Interval> true_ranges(const Quantity& quantity, std::span<const double> values) {
  std::vector<Interval> ranges(values.size());
  std::transform(values.begin(), values.end(), ranges.begin(), [&](double x) -> Interval {
    if (quantity.is_event || std::isnan(x)) return Interval::point(x);
    if (std::isinf(x)) return {std::min(x, least_overflow), std::max(x, -least_overflow)};
    const double declared = quantity.rounding.error_at(x);
    if (declared == 0 && std::abs(x) < 0x1p53 &&
        x == static_cast<double>(static_cast<std::int64_t>(x)))
      return Interval::point(x);
    // This also covers the decimal that x prints as, and the rounding of the two ends.
    const double error = declared * (1 + 0x1p-50) + 0x1p-51 * std::abs(x) + 0x1p-1022;
    const auto within_range = [&](double end) {
      return std::clamp(end, quantity.range.lo, quantity.range.hi);
    };
    return {within_range(x - error), within_range(x + error)};
  });
  return ranges;
}

Real true_value(const Quantity& quantity, double value) {
  const double error = quantity.rounding.error_at(value);
  const double steps = quantity.rounding.denominator;
  if (steps > 0 && error * steps < 0.25 && std::abs(value) * steps < 0x1p50)
    return Real::fraction(std::llround(value * steps), std::llround(steps));
  return Real::around(value, error);
}

}  // namespace genbound
