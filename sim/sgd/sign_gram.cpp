// x_i·x_j = Σ ±λ_k is summed in 32-bit fixed point, four coordinates at a look-up (the "Four
// Russians" method): for a tile of points j, a table holds the partial products with each of the
// sixteen sign patterns that x_i can have on those coordinates.

#include "sim/sgd/sign_gram.hpp"

#include <algorithm>
#include <cmath>

namespace genbound::sgd {
namespace {

constexpr std::size_t tile = group_size;
constexpr std::size_t nibbles_per_word = bits_per_word / 4;

}  // namespace

SignGram::SignGram(std::size_t points, const std::vector<double>& scales)
    : points_(points),
      words_(words_for(scales.size())),
      stride_((points + 7) / 8 * 8),
      scales_(scales),
      weights_(words_ * bits_per_word),
      bits_((points + tile) * words_),

      sums_(points),
      products_(points * stride_) {
  for (const double scale : scales) squared_norm_ += scale * scale;
  unit_ = squared_norm_ * 0x1p-29;
  // Rounding the running total keeps the errors from adding up.
  double total = 0;
  long rounded = 0;
  for (std::size_t k = 0; k < scales.size(); ++k) {
    total += scales[k] * scales[k];
    weights_[k] = static_cast<std::int32_t>(std::lround(total / unit_) - rounded);
    rounded += weights_[k];
  }
}

/// Adds one word's coordinates to the products of the tile at `first` with all later points.
inline void SignGram::add_word(std::size_t first, std::size_t word) {
  LanesOf<std::uint32_t> tile_bits;
  for (std::size_t l = 0; l < tile; ++l) tile_bits[l] = bits(first + l)[word];
  std::array<std::array<Column, 16>, nibbles_per_word> table;
  for (std::size_t nibble = 0; nibble < nibbles_per_word; ++nibble) {
    const std::int32_t* weights = &weights_[word * bits_per_word + 4 * nibble];
    auto& entries = table[nibble];
    each_lane([&](std::size_t l) {
      const std::uint32_t signs = tile_bits[l] >> (4 * nibble);
      const auto term = [&](unsigned k) {
        const auto minus = -static_cast<std::int32_t>((signs >> k) & 1U);
        return (weights[k] ^ minus) - minus;
      };
      const std::int32_t a = term(0) + term(1);
      const std::int32_t b = term(1) - term(0);
      const std::int32_t c = term(2) + term(3);
      const std::int32_t d = term(3) - term(2);
      const auto fill = [&](std::size_t at, std::int32_t upper) {
        entries[at][l] = upper + a;
        entries[at + 1][l] = upper + b;
        entries[at + 2][l] = upper - b;
        entries[at + 3][l] = upper - a;
      };
      fill(0, c);
      fill(4, d);
      fill(8, -d);
      fill(12, -c);
    });
  }
  const std::uint32_t* pattern = bits(first) + word;
  Column* const end = sums_.data() + points_;
  const std::size_t words = words_;
  for (Column* sum = &sums_[first]; sum != end; ++sum, pattern += words) {
    const auto entry = [&table, signs = *pattern](std::size_t nibble) -> const Column& {
      return table[nibble][(signs >> (4 * nibble)) & 15U];
    };
    each_lane([&](std::size_t l) {
      (*sum)[l] += entry(0)[l] + entry(1)[l] + entry(2)[l] + entry(3)[l] + entry(4)[l] +
                   entry(5)[l] + entry(6)[l] + entry(7)[l];
    });
  }
}

void SignGram::draw(Draws& draws) {
  draws.words(std::span(bits_).first(points_ * words_));
  vectorised([this] {
    const double unit = unit_;
    const std::size_t stride = stride_;
    for (std::size_t first = 0; first + 1 < points_; first += tile) {
      std::fill(sums_.begin(), sums_.end(), Column{});
      for (std::size_t word = 0; word < words_; ++word) add_word(first, word);
      const std::size_t width = std::min(tile, points_ - first);
      for (std::size_t i = first; i < points_; ++i) {
        double* row = &products_[i * stride + first];
        each(width, [&](std::size_t l) { row[l] = unit * sums_[i][l]; });
      }
      for (std::size_t l = 0; l < width; ++l) {
        double* row = &products_[(first + l) * stride];
        for (std::size_t i = first + tile; i < points_; ++i) row[i] = unit * sums_[i][l];
      }
    }
    products_[(points_ - 1) * (stride + 1)] = squared_norm_;
  });
}

double SignGram::squared_norm(std::span<const double> weights) const {
  double total = 0;
  vectorised([&] {
    // Tile by tile: the block on the diagonal once, the blocks under it twice.
    const std::size_t whole = weights.size() / tile * tile;
    for (std::size_t first = 0; first < whole; first += tile) {
      const auto rows_times_tile = [&](std::size_t begin, std::size_t end) {
        Lanes sum = zero_lanes();
        for (std::size_t i = begin; i < end; ++i) {
          const double* row = products(i) + first;
          each_lane([&](std::size_t l) { sum[l] += weights[i] * row[l]; });
        }
        return sum;
      };
      const Lanes block = rows_times_tile(first, first + tile);
      const Lanes below = rows_times_tile(first + tile, weights.size());
      total += sum_of(
          tile, [&](std::size_t l) { return weights[first + l] * (block[l] + 2 * below[l]); });
    }
    for (std::size_t i = whole; i < weights.size(); ++i) {
      for (std::size_t j = whole; j < weights.size(); ++j) {
        total += weights[i] * weights[j] * products(i)[j];
      }
    }
  });
  return total;
}

void SignGram::combine(std::span<const PerRun> weights,
                       std::array<std::vector<double>, scored_runs>& out) const {
  const std::size_t d = scales_.size();
  for (auto& values : out) values.resize(d);
  vectorised([&] {
    for (std::size_t first = 0; first < d; first += tile) {
      std::array<Lanes, scored_runs> sum = {zero_lanes(), zero_lanes(), zero_lanes()};
      for (std::size_t i = 0; i < weights.size(); ++i) {
        for (std::size_t byte = 0; byte < tile / 8; ++byte) {
          const auto& signs = signs_at(bits(i), first / 8 + byte);
          each(8, [&, w = weights[i]](std::size_t k) {
            sum[0][8 * byte + k] += w[0] * signs[k];
            sum[1][8 * byte + k] += w[1] * signs[k];
            sum[2][8 * byte + k] += w[2] * signs[k];
          });
        }
      }
      for (std::size_t run = 0; run < scored_runs; ++run) {
        each(std::min(tile, d - first),
             [&, values = &out[run][first], scales = &scales_[first]](std::size_t k) {
               values[k] = scales[k] * sum[run][k];
             });
      }
    }
  });
}

}  // namespace genbound::sgd
