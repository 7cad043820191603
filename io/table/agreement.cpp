#include "io/table/agreement.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace genbound {
namespace {

/// A sum or a count lies far from the values, where a row of data seldom does.
constexpr double chance_of_a_sum = 0.01;

std::optional<double> finite_at(const Table& table, std::size_t row, std::size_t column) {
  const auto value =
      parse_cell(without_spread(table.cell(row, column)), table.decimal_mark(column));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

/// How far a number may be from what it stands for: its last decimal's place value, since the rows
/// may have been rounded after they were added up.
double slack_of(double value) {
  double place = 1;
  while (place > 0 && std::abs(std::remainder(value, place)) > 1e-12 * std::abs(value)) place /= 10;
  return 1e-9 * std::abs(value) + (place < 1 ? place : 0.5);
}

bool is_sum_of(double stated, const std::vector<double>& values, std::ptrdiff_t fewest_addends) {
  const double slack = slack_of(stated);
  const double roundings = stated == std::floor(stated) ? 1 : std::sqrt(values.size()) / 2;
  return std::ssize(values) - std::count(values.begin(), values.end(), 0.0) >= fewest_addends &&
         std::abs(std::accumulate(values.begin(), values.end(), 0.0) - stated) <=
             std::min(slack * roundings, 0.01 * std::abs(stated));
}

double interpolated_quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  const double at = share * static_cast<double>(values.size() - 1);
  return std::lerp(values[static_cast<std::size_t>(at)],
                   values[static_cast<std::size_t>(std::ceil(at))], at - std::floor(at));
}

/// The chance of so close a match with the statistic, sums aside; empty if there is no match.
std::optional<double> chance_of_match(double stated, const std::vector<double>& values,
                                      const SummaryLabel& label) {
  if (values.size() < 2) return std::nullopt;
  const auto n = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double deviation = std::sqrt(squares / (n - 1));
  std::vector<double> candidates;
  switch (label.statistic) {
    case Statistic::count: return stated == n ? std::optional(chance_of_a_sum) : std::nullopt;
    case Statistic::sum_or_mean: candidates = {mean}; break;
    case Statistic::quantile: candidates = {interpolated_quantile(values, label.share)}; break;
    case Statistic::spread:
      candidates = {deviation, std::sqrt(squares / n), deviation / std::sqrt(n), squares / (n - 1),
                    squares / n};
  }
  const double slack = slack_of(stated);
  const auto matches = [&](double candidate) { return std::abs(candidate - stated) <= slack; };
  if (std::none_of(candidates.begin(), candidates.end(), matches)) return std::nullopt;
  return std::min(1.0, 2 * slack / deviation);
}

void add_sum(Agreement& found) {
  ++found.agreeing;
  ++found.sums;
  found.chance *= chance_of_a_sum;
}

}  // namespace

Agreement agreement_with(const Table& table, std::size_t row, std::span<const std::size_t> others,
                         const SummaryLabel& label) {
  Agreement found;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    const auto stated = finite_at(table, row, column);
    if (!stated || (label.text.ends_with('%') && column == 0)) continue;
    std::vector<double> values;
    for (const std::size_t other : others) {
      if (const auto value = finite_at(table, other, column)) values.push_back(*value);
    }
    if (std::count(values.begin(), values.end(), *stated) == std::ssize(values)) continue;
    ++found.tested;
    if (label.statistic == Statistic::sum_or_mean && is_sum_of(*stated, values, 2)) {
      add_sum(found);
    } else if (const auto chance = chance_of_match(*stated, values, label)) {
      ++found.agreeing;
      found.chance *= *chance;
    }
  }
  return found;
}

Agreement agreement_with_sums(const Table& table, std::size_t row,
                              std::span<const std::size_t> others) {
  Agreement found;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    const auto stated = finite_at(table, row, column);
    if (!stated) continue;
    ++found.tested;
    std::vector<double> values;
    bool exceeded = false;
    for (auto other = others.rbegin(); other != others.rend() && !exceeded; ++other) {
      const auto value = finite_at(table, *other, column);
      if (value) values.push_back(*value);
      exceeded = value && std::abs(*value) >= std::abs(*stated);
    }
    if (!exceeded && is_sum_of(*stated, values, 5)) add_sum(found);
  }
  return found;
}

}  // namespace genbound
