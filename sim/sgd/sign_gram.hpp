#pragma once

#include <span>
#include <vector>

#include "base/simd.hpp"
#include "sim/sgd/problem.hpp"
#include "sim/sgd/signs.hpp"

namespace genbound::sgd {

/// Random points with coordinates ±scale_k, and their inner products.
class SignGram {
 public:
  SignGram(std::size_t points, const std::vector<double>& scales);

  void draw(Draws& draws);

  double coordinate(std::size_t i, std::size_t k) const { return sign_at(bits(i), k) * scales_[k]; }

  /// x_i·x_j for every j, to nine digits of ‖x‖², padded with zeros to `stride` entries.
  const double* products(std::size_t i) const { return &products_[i * stride_]; }
  std::size_t stride() const { return stride_; }

  /// ‖Σ weights_i x_i‖², over the first points.
  double squared_norm(std::span<const double> weights) const;
  /// Sets `out[run]` to Σ weights[i][run]·x_i.
  void combine(std::span<const PerRun> weights,
               std::array<std::vector<double>, scored_runs>& out) const;

 private:
  using Column = LanesOf<std::int32_t>;

  const std::uint32_t* bits(std::size_t i) const { return &bits_[i * words_]; }
  void add_word(std::size_t first, std::size_t word);

  std::size_t points_;
  std::size_t words_;
  std::size_t stride_;
  const std::vector<double>& scales_;
  double squared_norm_ = 0;
  /// λ_k in units of `unit_`.
  std::vector<std::int32_t> weights_;
  double unit_;
  std::vector<std::uint32_t> bits_;
  std::vector<Column> sums_;
  AlignedVector<double> products_;
};

}  // namespace genbound::sgd
