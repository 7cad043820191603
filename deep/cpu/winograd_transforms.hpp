#pragma once

#include <array>
#include <numbers>

/// Winograd's F(4, 3) in one dimension (Lavin and Gray, 2016): four outputs of a three-tap filter
/// g on six inputs d are Aᵀ[(G·g) ⊙ (Bᵀ·d)]. It interpolates at 0, ±p, ±q and ∞, where p = 1/√2 and
/// q = √2 keep the coefficients near 1, and so the rounding small.
namespace genbound::deep::cpu::winograd {

inline constexpr float q = std::numbers::sqrt2_v<float>;
inline constexpr float p = q / 2;
/// Lagrange's weights of ±p and ±q.
inline constexpr float weight_p = -2.0F / 3;
inline constexpr float weight_q = 1.0F / 6;

/// Bᵀ·d.
template <class V>
[[gnu::always_inline]] inline std::array<V, 6> from_input(const std::array<V, 6>& d) {
  const V even_p = d[4] - 2.0F * d[2];
  const V odd_p = d[3] - 2.0F * d[1];
  const V even_q = d[4] - 0.5F * d[2];
  const V odd_q = d[3] - 0.5F * d[1];
  return {d[0] + d[4] - 2.5F * d[2], even_p + p * odd_p, even_p - p * odd_p,
          even_q + q * odd_q,        even_q - q * odd_q, d[1] + d[5] - 2.5F * d[3]};
}

/// B·v.
template <class V>
[[gnu::always_inline]] inline std::array<V, 6> to_input(const std::array<V, 6>& v) {
  const V even_p = v[1] + v[2];
  const V odd_p = v[1] - v[2];
  const V even_q = v[3] + v[4];
  const V odd_q = v[3] - v[4];
  return {v[0],
          v[5] - q * odd_p - p * odd_q,
          -2.5F * v[0] - 2.0F * even_p - 0.5F * even_q,
          p * odd_p + q * odd_q - 2.5F * v[5],
          v[0] + even_p + even_q,
          v[5]};
}

/// Aᵀ·m.
template <class V>
[[gnu::always_inline]] inline std::array<V, 4> to_output(const std::array<V, 6>& m) {
  const V even_p = m[1] + m[2];
  const V odd_p = m[1] - m[2];
  const V even_q = m[3] + m[4];
  const V odd_q = m[3] - m[4];
  return {m[0] + even_p + even_q, p * odd_p + q * odd_q, 0.5F * even_p + 2.0F * even_q,
          m[5] + p / 2 * odd_p + 2 * q * odd_q};
}

/// A·z.
template <class V>
[[gnu::always_inline]] inline std::array<V, 6> from_output(const std::array<V, 4>& z) {
  const V even_p = z[0] + 0.5F * z[2];
  const V odd_p = z[1] + 0.5F * z[3];
  const V even_q = z[0] + 2.0F * z[2];
  const V odd_q = z[1] + 2.0F * z[3];
  return {z[0], even_p + p * odd_p, even_p - p * odd_p, even_q + q * odd_q, even_q - q * odd_q,
          z[3]};
}

/// G·g.
template <class V>
[[gnu::always_inline]] inline std::array<V, 6> from_filter(const std::array<V, 3>& g) {
  const V even_p = weight_p * (g[0] + 0.5F * g[2]);
  const V odd_p = weight_p * p * g[1];
  const V even_q = weight_q * (g[0] + 2.0F * g[2]);
  const V odd_q = weight_q * q * g[1];
  return {g[0], even_p + odd_p, even_p - odd_p, even_q + odd_q, even_q - odd_q, g[2]};
}

/// Gᵀ·u.
template <class V>
[[gnu::always_inline]] inline std::array<V, 3> to_filter(const std::array<V, 6>& u) {
  const V even_p = weight_p * (u[1] + u[2]);
  const V even_q = weight_q * (u[3] + u[4]);
  return {u[0] + even_p + even_q, weight_p * p * (u[1] - u[2]) + weight_q * q * (u[3] - u[4]),
          u[5] + 0.5F * even_p + 2.0F * even_q};
}

}  // namespace genbound::deep::cpu::winograd
