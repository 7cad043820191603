#pragma once

#include "base/elementary.hpp"
#include "base/registers.hpp"

namespace genbound::sgd {

/// `elementary::sine` of a group's lanes. An operation is made on all before the next begins, since
/// the processor looks too few instructions ahead to overlap whole sines.
[[gnu::always_inline]] inline void sines(const double* x, double* results) {
  constexpr std::size_t count = group_size / 4;
  constexpr double rounder = 0x1.8p52;
  constexpr auto series = [] {  // of sin(πy)/y
    auto c = elementary::sine_series<double, 9>();
    for (std::size_t i = 0; i < c.size(); ++i) c[i] /= static_cast<double>(2U << 2 * i);
    return c;
  }();
  std::array<Four, count> y;
  std::array<Four, count> square;
  std::array<Four, count> out;
  GENBOUND_UNROLLED
  for (std::size_t i = 0; i < count; ++i) {
    const Four half_turns = *four_at(x + 4 * i) * std::numbers::inv_pi;
    const Four nearest = half_turns + rounder;
    const Four rest = half_turns - (nearest - rounder);
    y[i] = Four(FourBits(rest) ^ FourBits(nearest) << 63U);
    square[i] = rest * rest;
  }
  GENBOUND_UNROLLED
  for (std::size_t i = 0; i < count; ++i) out[i] = square[i] * series[8] + series[7];
  GENBOUND_UNROLLED
  for (std::size_t power = 7; power > 0; --power) {
    GENBOUND_UNROLLED
    for (std::size_t i = 0; i < count; ++i) out[i] = out[i] * square[i] + series[power - 1];
  }
  GENBOUND_UNROLLED
  for (std::size_t i = 0; i < count; ++i) *four_at(results + 4 * i) = out[i] * y[i];
}

}  // namespace genbound::sgd
