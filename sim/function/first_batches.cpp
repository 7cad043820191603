#include "sim/function/first_batches.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <boost/math/special_functions/gamma.hpp>
#include <limits>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace genbound {
namespace {

constexpr std::size_t batches_to_compare = 12;

double log_beta(double a, double b) {
  using boost::math::lgamma;
  return lgamma(a) + lgamma(b) - lgamma(a + b);
}

/// The log of an e-value against "every order of these values is as likely". It sets each group's
/// own chance of a high value, under Jeffreys' prior, against all placings of the high ones.
double evidence_of_groups(const std::vector<double>& values, std::size_t groups,
                          const std::function<std::size_t(std::size_t)>& group_of) {
  std::vector<double> sorted = values;
  std::sort(sorted.begin(), sorted.end());
  const double median = sorted[sorted.size() / 2];
  std::vector<double> high(groups);
  for (std::size_t i = 0; i < values.size(); ++i)
    high[group_of(i)] += values[i] > median || values[i] == sorted.back() ? 1 : 0;
  const auto all = static_cast<double>(values.size());
  const double size = all / static_cast<double>(groups);
  const double all_high = std::accumulate(high.begin(), high.end(), 0.0);
  double evidence = -std::log(all + 1) - log_beta(all_high + 1, all - all_high + 1);
  for (const double h : high) evidence += log_beta(h + 0.5, size - h + 0.5) - log_beta(0.5, 0.5);
  return evidence;
}

void require_independence(const Returned& column, std::size_t trials) {
  const double sure = std::log(1e9);
  const auto batch_of = [trials](std::size_t i) { return i / trials; };
  const auto place_of = [trials](std::size_t i) { return i % trials; };
  if (evidence_of_groups(column.values, batches_to_compare, batch_of) > sure) {
    fail(
        "the function's trials are not independent: '{}' is alike within a call, and differs "
        "between calls. Make every draw anew for each trial, and not once for the call",
        column.name);
  }
  if (evidence_of_groups(column.values, trials, place_of) > sure) {
    fail(
        "the function's trials are not independent: '{}' follows its place in the array from call "
        "to call. Take every draw from rng, and fix no seed inside the function",
        column.name);
  }
}

/// From its first binary 1 to its last.
int significant_bits(double x) {
  constexpr int digits = std::numeric_limits<double>::digits;
  return digits - std::min(digits - 1, std::countr_zero(std::bit_cast<std::uint64_t>(x)));
}

Quantity quantity_of(const Returned& column, const TrialFunction& function) {
  if (column.type == Returned::Type::truth)
    return {.name = column.name, .range = {0, 1}, .is_event = true};
  int bits = 0;
  double largest = 0;
  for (const double x : column.values) {
    if (x != std::trunc(x)) bits = std::max(bits, significant_bits(x));
    largest = std::max(largest, std::abs(x));
  }
  // A tensor's item() hides its float32. Far fewer bits are those of exact numbers, such as k/1024.
  constexpr int bits_of_float = std::numeric_limits<float>::digits;
  const bool was_single = bits > bits_of_float - 4 && bits <= bits_of_float;
  const double relative =
      relative_rounding_in(was_single ? Returned::Type::single_precision : column.type);
  // Tiny numbers of a few bits are what is left of a difference that should have been 0.
  const bool is_residue = bits > 0 && bits <= bits_of_float / 2 && largest < 1e-4;
  const double absolute =
      function.rounding.value_or(std::max({1e-9, relative, is_residue ? 64 * largest : 0}));
  if (largest > 0 && largest <= absolute && !function.rounding) {
    function.warn(fmt::format(
        "'{}' is at most {} in size at first, which may be rounding alone; up to {} it counts as a "
        "tie with 0. If it is real, give the Claim a smaller rounding=",
        column.name, brief(largest), brief(absolute)));
  }
  return {.name = column.name,
          .rounding = {.relative = relative, .absolute = absolute, .spares_whole_numbers = true}};
}

}  // namespace

double relative_rounding_in(Returned::Type type) {
  return type == Returned::Type::truth              ? 0
         : type == Returned::Type::single_precision ? 1e-5
                                                    : 1e-12;
}

FirstBatches first_batches(const TrialFunction& function, const Parameters& at) {
  const TrialFunction::Price price = function.price(at);
  const std::size_t trials = price.cost > 1e6 || price.batch < 64 ? 8 : 64;
  std::vector<Returned> all = function.run(at, 0, trials);
  bool repeats = true;
  for (std::uint64_t stream = 0; stream < batches_to_compare; ++stream) {
    const std::vector<Returned> batch = function.run(at, stream, trials);
    for (Returned& column : all) {
      const Returned& more = checked_column(batch, column.name, trials, at);
      if (stream == 0) repeats = std::exchange(column.values, {}) == more.values && repeats;
      column.values.insert(column.values.end(), more.values.begin(), more.values.end());
      column.type = std::max(column.type, more.type);
    }
  }
  FirstBatches found;
  for (const Returned& column : all) {
    require_independence(column, trials);
    found.quantities.push_back(quantity_of(column, function));
    found.fingerprint =
        stable_hash(fmt::format("{} {}", found.fingerprint, fmt::join(column.values, " ")));
  }
  if (!repeats) {
    function.warn(
        "the function gives other trials from the same rng, so the result will not repeat; take "
        "every draw from rng");
  }
  return found;
}

}  // namespace genbound
