// x_i·x_j = Σ ±λ_k is summed in 32-bit fixed point, four coordinates at a look-up (the "Four
// Russians" method). Let T_ij = Σ λ_k sign(x_jk), over the k at which x_i is negative. Then
// x_i·x_j = ‖x‖² + 2(T_jj − T_ij). For a tile of points j, a table holds what four coordinates add
// to T_ij, for each of the sixteen sign patterns that x_i can have on them.

#include "sim/sgd/sign_gram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/registers.hpp"

namespace genbound::sgd {
namespace {

constexpr std::size_t tile = 16;
constexpr std::size_t nibbles_per_word = bits_per_word / 4;
constexpr std::int32_t units_in_norm = 1 << 29;

/// For each nibble of a word, an entry of `tile` sums for each pattern.
struct alignas(64) TileTables : std::array<std::array<std::int32_t, 16 * tile>, nibbles_per_word> {
};

std::size_t rounded_up(std::size_t count, std::size_t step) {
  return (count + step - 1) / step * step;
}

/// For one word of the tile's points, whose coordinates have these weights. Entry 0 is not touched.
[[gnu::always_inline]] inline void fill_tables(const std::uint32_t* words,
                                               const std::int32_t* weights, TileTables& tables) {
  for (std::size_t nibble = 0; nibble < nibbles_per_word; ++nibble) {
    std::array<std::int32_t, 4> w;
    GENBOUND_UNROLLED
    for (std::size_t k = 0; k < 4; ++k) w[k] = weights[4 * nibble + k];
    each(tile, [=, table = tables[nibble].data(),
                shift = static_cast<unsigned>(28 - 4 * nibble)](std::size_t j) {
      const std::uint32_t signs = words[j] << shift;
      const auto term = [&](unsigned k) {
        const std::int32_t minus = static_cast<std::int32_t>(signs << (3 - k)) >> 31;
        return (w[k] ^ minus) - minus;
      };
      const std::int32_t a = term(0);
      const std::int32_t b = term(1);
      const auto fill = [&](std::size_t pattern, std::int32_t upper) {
        table[pattern * tile + j] = upper;
        table[(pattern + 1) * tile + j] = upper + a;
        table[(pattern + 2) * tile + j] = upper + b;
        table[(pattern + 3) * tile + j] = upper + (a + b);
      };
      table[tile + j] = a;
      table[2 * tile + j] = b;
      table[3 * tile + j] = a + b;
      fill(4, term(2));
      fill(8, term(3));
      fill(12, term(2) + term(3));
    });
  }
}

/// `unit` times the nibble of a word, in two instructions.
template <unsigned unit>
[[gnu::always_inline]] inline std::uint32_t scaled_nibble(std::uint32_t word, std::size_t nibble) {
  return std::rotr(word, static_cast<int>(4 * nibble) - std::countr_zero(unit)) & 15 * unit;
}

/// Adds one word of a point to its sums with the first `width` points of the tile.
template <std::size_t width>
[[gnu::always_inline]] inline void add_word(const TileTables& tables, std::uint32_t word,
                                            std::int32_t* sums) {
  EightInts low = *eight_at(sums);
  EightInts high = *eight_at(sums + 8);
  GENBOUND_UNROLLED
  for (std::size_t nibble = 0; nibble < nibbles_per_word; ++nibble) {
    const std::int32_t* entry = tables[nibble].data() + scaled_nibble<tile>(word, nibble);
    low += *eight_at(entry);
    high += *eight_at(entry + 8);
  }
  *eight_at(sums) = low;
  if (width > 8) *eight_at(sums + 8) = high;
}

/// Copies four rows of four entries, each into a column.
template <class T>
[[gnu::always_inline]] inline void transpose_four(const T* from, std::size_t from_stride, T* to,
                                                  std::size_t to_stride) {
  using Row [[gnu::vector_size(16)]] = std::int32_t;
  const auto row = [&](std::size_t i) {
    Row entries;
    std::memcpy(&entries, from + i * from_stride, sizeof(Row));
    return entries;
  };
  const auto zip = [](Row a, Row b) {
    return std::array<Row, 2>{__builtin_shufflevector(a, b, 0, 4, 1, 5),
                              __builtin_shufflevector(a, b, 2, 6, 3, 7)};
  };
  const auto even = zip(row(0), row(2));
  const auto odd = zip(row(1), row(3));
  GENBOUND_UNROLLED
  for (std::size_t j = 0; j < 4; ++j) {
    const Row column = zip(even[j / 2], odd[j / 2])[j % 2];
    std::memcpy(to + j * to_stride, &column, sizeof(Row));
  }
}

/// ±a ± b ± c ± d for four points' weights, with a lane for each run.
struct alignas(64) WeightTable : std::array<double, 16 * runs> {};

/// For the points first + p·spacing, p < 4.
[[gnu::always_inline]] inline void fill_table(std::span<const PerRun> weights, std::size_t first,
                                              std::size_t spacing, WeightTable& table) {
  std::array<Four, 4> w{};
  GENBOUND_UNROLLED
  for (std::size_t p = 0; p < 4; ++p) {
    if (first + p * spacing < weights.size()) w[p] = *four_at(weights[first + p * spacing].data());
  }
  const std::array<Four, 4> low{w[1] + w[0], w[1] - w[0], w[0] - w[1], -w[0] - w[1]};
  const std::array<Four, 4> high{w[3] + w[2], w[3] - w[2], w[2] - w[3], -w[2] - w[3]};
  GENBOUND_UNROLLED
  for (std::size_t pattern = 0; pattern < 16; ++pattern) {
    *four_at(&table[runs * pattern]) = low[pattern % 4] + high[pattern / 4];
  }
}

constexpr std::size_t most_tables = 16;

/// Adds the tables' points to the totals of one word's coordinates.
[[gnu::always_inline]] inline void add_points(std::span<const WeightTable> tables,
                                              const std::uint32_t* words, bool is_first,
                                              PerRun* totals) {
  // Nibble m of patterns[r][t] has the signs of table t's points at coordinate 4m + r.
  std::array<std::array<std::uint32_t, most_tables>, 4> patterns;
  GENBOUND_UNROLLED
  for (unsigned r = 0; r < 4; ++r) {
    each(most_tables, [&, spacing = tables.size()](std::size_t t) {
      const auto of = [&](unsigned p) { return (words[t + p * spacing] >> r & 0x11111111U) << p; };
      patterns[r][t] = of(0) | of(1) | of(2) | of(3);
    });
  }
  for (std::size_t r = 0; r < 4; ++r) {
    std::array<Four, nibbles_per_word> sums;
    GENBOUND_UNROLLED
    for (std::size_t m = 0; m < sums.size(); ++m)
      sums[m] = is_first ? Four{} : *four_at(totals[4 * m + r].data());
    for (std::size_t t = 0; t < tables.size(); ++t) {
      GENBOUND_UNROLLED
      for (std::size_t m = 0; m < sums.size(); ++m) {
        sums[m] += *four_at(tables[t].data() + scaled_nibble<runs>(patterns[r][t], m));
      }
    }
    GENBOUND_UNROLLED
    for (std::size_t m = 0; m < sums.size(); ++m) *four_at(totals[4 * m + r].data()) = sums[m];
  }
}

/// Σ w_i K_ij w_j, eight columns at a time: their block on the diagonal once, all under it twice.
double quadratic_form(const std::int32_t* k, std::size_t stride, const double* w,
                      std::size_t count) {
  double total = 0;
  for (std::size_t first = 0; first < count; first += 8) {
    std::array<double, 8> sums{};
    for (std::size_t i = first; i < count; ++i) {
      each(8, [&sums, row = k + i * stride + first, weight = i < first + 8 ? w[i] : 2 * w[i]](
                  std::size_t j) { sums[j] += weight * row[j]; });
    }
    for (std::size_t j = 0; j < 8; ++j) total += sums[j] * w[first + j];
  }
  return total;
}

using BatchOfFours = std::array<Four, SignGram::batch>;

/// Adds weights_i times eight entries of row i, for each set of weights.
[[gnu::always_inline]] inline void add_rows(const std::int32_t* columns, const double* weights,
                                            std::size_t stride, std::size_t begin, std::size_t end,
                                            BatchOfFours& left, BatchOfFours& right) {
  for (std::size_t i = begin; i < end; ++i) {
    Four a;
    Four b;
    convert(columns + i * stride, a);
    convert(columns + i * stride + 4, b);
    GENBOUND_UNROLLED
    for (std::size_t set = 0; set < SignGram::batch; ++set) {
      left[set] += weights[set * stride + i] * a;
      right[set] += weights[set * stride + i] * b;
    }
  }
}

}  // namespace

SignGram::SignGram(std::size_t points, const std::vector<double>& scales)
    : points_(points),
      words_(words_for(scales.size())),
      stride_(std::max(rounded_up(points, 8), rounded_up(points - 1, tile))),
      padded_(rounded_up(points + tile, tile)),
      scales_(scales),
      weights_(words_ * bits_per_word),
      bits_(padded_ * words_),
      by_word_(rounded_up(words_, 4) * padded_),
      products_(stride_ * stride_),
      totals_(words_ * bits_per_word) {
  double squared_norm = 0;
  for (const double scale : scales) squared_norm += scale * scale;
  unit_ = squared_norm / units_in_norm;
  // Rounding the running total keeps the errors from adding up.
  double total = 0;
  long rounded = 0;
  for (std::size_t k = 0; k < scales.size(); ++k) {
    total += scales[k] * scales[k];
    weights_[k] = static_cast<std::int32_t>(std::lround(total / unit_) - rounded);
    rounded += weights_[k];
  }
}

/// Finds T_ij for the tile of j at `first`, and each i ≥ j.
[[gnu::always_inline]] inline void SignGram::sum_tile(std::size_t first) {
  const std::size_t stride = stride_;
  const std::size_t rows = points_ - first;
  std::int32_t* const corner = &products_[first * (stride + 1)];
  for (std::size_t i = 0; i < rows; ++i)
    *eight_at(corner + i * stride) = *eight_at(corner + i * stride + 8) = EightInts{};
  TileTables tables;
  for (auto& table : tables) *eight_at(table.data()) = *eight_at(table.data() + 8) = EightInts{};
  for (std::size_t word = 0; word < words_; ++word) {
    const std::uint32_t* words = across(word) + first;
    fill_tables(words, &weights_[word * bits_per_word], tables);
    std::size_t i = 0;
    for (; i < std::min<std::size_t>(8, rows); ++i)
      add_word<8>(tables, words[i], corner + i * stride);
    for (; i < rows; ++i) add_word<tile>(tables, words[i], corner + i * stride);
  }
}

/// From those T_ij to the products, on both sides of the diagonal.
[[gnu::always_inline]] inline void SignGram::complete_tile(std::size_t first) {
  const std::size_t stride = stride_;
  const std::size_t rows = points_ - first;
  std::int32_t* const corner = &products_[first * (stride + 1)];
  std::array<std::int32_t, tile> own{};
  for (std::size_t j = 0; j < std::min(tile, rows); ++j) own[j] = corner[j * (stride + 1)];
  for (std::size_t i = 0; i < rows; ++i) {
    each(tile, [&own, row = corner + i * stride](std::size_t j) {
      row[j] = units_in_norm + 2 * (own[j] - row[j]);
    });
  }
  for (std::size_t i = 8; i < rows; i += 4) {
    for (std::size_t j = 0; j < (i < tile ? 8 : tile); j += 4) {
      transpose_four(corner + i * stride + j, stride, corner + j * stride + i, stride);
    }
  }
}

void SignGram::draw(Draws& draws) {
  draws.words(std::span(bits_).first(points_ * words_));
  for (std::size_t i = 0; i < points_; i += 4) {
    for (std::size_t word = 0; word < words_; word += 4) {
      transpose_four(&bits_[i * words_ + word], words_, &by_word_[word * padded_ + i], padded_);
    }
  }
  vectorised([this] {
    for (std::size_t first = 0; first + 1 < points_; first += tile) {
      sum_tile(first);
      complete_tile(first);
    }
  });
  products_[(points_ - 1) * (stride_ + 1)] = units_in_norm;
}

std::array<double, SignGram::batch> SignGram::squared_norms(const double* weights,
                                                            std::size_t count) const {
  std::array<double, batch> norms{};
  if (instruction_set() == InstructionSet::baseline) {
    // Its registers hold the sums of one set only.
    for (std::size_t set = 0; set < batch; ++set) {
      norms[set] =
          unit_ * quadratic_form(products_.data(), stride_, weights + set * stride_, count);
    }
    return norms;
  }
  vectorised([&, weights, count, stride = stride_] {
    BatchOfFours totals{};
    // Half of each `quadratic_form`, with a row converted once for all sets.
    for (std::size_t first = 0; first < count; first += 8) {
      BatchOfFours left{};
      BatchOfFours right{};
      add_rows(&products_[first], weights, stride, first, std::min(first + 8, count), left, right);
      GENBOUND_UNROLLED
      for (std::size_t set = 0; set < batch; ++set) {
        left[set] *= 0.5;
        right[set] *= 0.5;
      }
      add_rows(&products_[first], weights, stride, first + 8, count, left, right);
      GENBOUND_UNROLLED
      for (std::size_t set = 0; set < batch; ++set) {
        const double* own = weights + set * stride + first;
        totals[set] += left[set] * *four_at(own);
        totals[set] += right[set] * *four_at(own + 4);
      }
    }
    for (std::size_t set = 0; set < batch; ++set) norms[set] = 2 * unit_ * sum_across(totals[set]);
  });
  return norms;
}

/// Four Russians again: four points' signs at a coordinate choose an entry of their table.
void SignGram::combine(std::span<const PerRun> weights,
                       std::array<std::vector<double>, scored_runs>& out) {
  for (auto& values : out) values.resize(scales_.size());
  vectorised([&] {
    std::array<WeightTable, most_tables> tables;
    for (std::size_t first = 0; first < weights.size(); first += 4 * most_tables) {
      const std::size_t count = std::min(most_tables, (weights.size() - first + 3) / 4);
      for (std::size_t t = 0; t < count; ++t) fill_table(weights, first + t, count, tables[t]);
      for (std::size_t word = 0; word < words_; ++word) {
        add_points({tables.data(), count}, across(word) + first, first == 0,
                   &totals_[word * bits_per_word]);
      }
    }
    each(scales_.size(),
         [totals = totals_.data(), scales = scales_.data(), data = out[on_data].data(),
          signal = out[on_signal].data(), noise = out[on_noise].data()](std::size_t k) {
           data[k] = scales[k] * totals[k][on_data];
           signal[k] = scales[k] * totals[k][on_signal];
           noise[k] = scales[k] * totals[k][on_noise];
         });
  });
}

}  // namespace genbound::sgd
