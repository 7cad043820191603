#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

/// Sine and logarithm without branches or calls, so that loops over them vectorise.
namespace genbound::elementary {

/// Σ c[i]·x^i, as two interleaved Horner chains to halve the latency.
template <class T, std::size_t size>
[[gnu::always_inline]] inline T polynomial(T x, const std::array<T, size>& c) {
  const T square = x * x;
  std::array<T, 2> chain{c[size - 1], c[size - 2]};
#pragma GCC unroll 16
  for (std::size_t i = 3; i <= size; ++i) {
    chain[(i - 1) % 2] = chain[(i - 1) % 2] * square + c[size - i];
  }
  return size % 2 == 1 ? chain[1] * x + chain[0] : chain[0] * x + chain[1];
}

/// Taylor's coefficients of sin(2πy)/y in y².
template <class T, std::size_t size>
constexpr std::array<T, size> sine_series() {
  constexpr double turn = 2 * std::numbers::pi;
  std::array<T, size> c{};
  double term = turn;
  for (std::size_t i = 0; i < size; ++i) {
    c[i] = static_cast<T>(term);
    term *= -turn * turn / static_cast<double>((2 * i + 2) * (2 * i + 3));
  }
  return c;
}

/// sin(2πy) for |y| ≤ ¼: within 5e-14 in double, and within rounding in float.
template <class T>
[[gnu::always_inline]] inline T sine_of_turns(T y) {
  constexpr auto series = sine_series < T, sizeof(T) == sizeof(double) ? 9 : 6 > ();
  return y * polynomial(y * y, series);
}

/// Within 1e-13 + 2e-16·|x| of sin x.
[[gnu::always_inline]] inline double sine(double x) {
  constexpr double rounder = 0x1.8p52;  // adding it leaves the nearest integer in the low bits
  const double half_turns = x * std::numbers::inv_pi;
  const double nearest = half_turns + rounder;
  const double y = 0.5 * (half_turns - (nearest - rounder));
  const std::uint64_t odd = std::bit_cast<std::uint64_t>(nearest) << 63U;
  return sine_of_turns(std::bit_cast<double>(std::bit_cast<std::uint64_t>(y) ^ odd));
}

/// ln x for a positive, normal x, to float precision.
[[gnu::always_inline]] inline float logarithm(float x) {
  // x = 2^e·m with m in [√½, √2), and ln m = 2 artanh((m−1)/(m+1)).
  constexpr auto root_half = std::bit_cast<std::int32_t>(std::numbers::sqrt2_v<float> / 2);
  const std::int32_t offset = std::bit_cast<std::int32_t>(x) - root_half;
  const auto m = std::bit_cast<float>((offset & 0x7FFFFF) + root_half);
  const float z = (m - 1) / (m + 1);
  constexpr std::array<float, 4> series{2.F, 2.F / 3, 2.F / 5, 2.F / 7};
  return static_cast<float>(offset >> 23) * std::numbers::ln2_v<float> +
         z * polynomial(z * z, series);
}

}  // namespace genbound::elementary
