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
  /// `squared_norms` takes this many combinations at once.
  static constexpr std::size_t batch = 6;

  SignGram(std::size_t points, const std::vector<double>& scales);

  void draw(Draws& draws);

  /// The same word of every point's signs.
  const std::uint32_t* across(std::size_t word) const { return &by_word_[word * padded_]; }

  /// x_i·x_j for every j, in units of `unit()`, which is nine digits of ‖x‖². A row has `stride()`
  /// entries, and those past the last point are arbitrary.
  const std::int32_t* products(std::size_t i) const { return &products_[i * stride_]; }
  double unit() const { return unit_; }
  std::size_t stride() const { return stride_; }

  /// ‖Σ_i weights[b·stride() + i] x_i‖² over the first `count` points, for each b < batch. The
  /// other weights must be 0.
  std::array<double, batch> squared_norms(const double* weights, std::size_t count) const;

  /// Sets `out[run]` to Σ weights[i][run]·x_i.
  void combine(std::span<const PerRun> weights, std::array<std::vector<double>, scored_runs>& out);

 private:
  void sum_tile(std::size_t first);
  void complete_tile(std::size_t first);

  std::size_t points_;
  std::size_t words_;
  std::size_t stride_;
  /// The points, and room for a tile of unused ones.
  std::size_t padded_;
  const std::vector<double>& scales_;
  /// λ_k in units of `unit_`.
  std::vector<std::int32_t> weights_;
  double unit_;
  std::vector<std::uint32_t> bits_;
  AlignedVector<std::uint32_t> by_word_;
  AlignedVector<std::int32_t> products_;
  AlignedVector<PerRun> totals_;
};

}  // namespace genbound::sgd
