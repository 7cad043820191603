#include "sim/runner.hpp"

#include <bit>

#include "base/error.hpp"
#include "base/simd.hpp"
#include "base/text.hpp"

namespace genbound {

void check_ranges(const Simulation& simulation, const Trials& trials) {
  for (std::size_t q = 0; const Quantity& quantity : simulation.quantities()) {
    const std::span<const double> values = trials.column(q++);
    if (!quantity.undefined_because.empty()) continue;
    const Interval range =
        interval::intersect(quantity.range, Interval::around(0, quantity.loose_limit));
    // An end that is reached may be passed by rounding, even where none is declared.
    const auto slack = [&](double end) {
      return std::isinf(end) ? 0
                             : quantity.rounding.error_at(end) +
                                   1e-12 * (range.bounded() ? range.width() : std::abs(end));
    };
    const auto outside = [lo = range.lo - slack(range.lo), hi = range.hi + slack(range.hi),
                          event = quantity.is_event](double x) {
      return x < lo || x > hi || (event && x > 0 && x < 1);
    };
    std::size_t strays = 0;
    vectorised([&] {
      strays =
          sum_of(values.size(), [&](std::size_t i) { return std::size_t{outside(values[i])}; });
    });
    if (strays == 0) continue;
    const auto stray = std::find_if(values.begin(), values.end(), outside);
    fail("{} is {} in trial {}, but its simulator declares {}", quantity.name, exact_text(*stray),
         trials.first() + static_cast<std::uint64_t>(stray - values.begin()) + 1,
         quantity.is_event
             ? "it to be 0 or 1"
             : fmt::format("the range [{}, {}]", exact_text(range.lo), exact_text(range.hi)));
  }
}

std::size_t chunk_size(const Simulation& simulation) {
  if (simulation.batch() > 0) return simulation.batch();
  constexpr double chunk_cost = 1e6;
  const double trials = std::clamp<double>(chunk_cost / simulation.cost(), group_size, 512);
  return std::bit_floor(static_cast<std::size_t>(trials));
}

std::size_t chunks_per_round(const Simulation& simulation) {
  constexpr double round_cost = 2.5e8;
  const double chunk_cost = simulation.cost() * static_cast<double>(chunk_size(simulation));
  return static_cast<std::size_t>(std::clamp(round_cost / chunk_cost, 2.0, 256.0)) *
         static_cast<std::size_t>(thread_count());
}

}  // namespace genbound
