#include "base/random.hpp"

#include <Random123/threefry.h>

#include <algorithm>
#include <cmath>

#include "base/bulk_draws.hpp"
#include "base/elementary.hpp"
#include "base/registers.hpp"

namespace genbound {
namespace {

/// Random123's authors found 12 rounds enough to pass BigCrush.
constexpr unsigned rounds = 13;
constexpr std::size_t counters_per_block = Draws::block_size / 4;

/// Scratch sizes, chosen to stay in the first-level cache.
constexpr std::size_t piece_size = 8 * Draws::block_size;

std::uint32_t low(std::uint64_t x) {
  return static_cast<std::uint32_t>(x);
}

std::uint32_t high(std::uint64_t x) {
  return static_cast<std::uint32_t>(x >> 32U);
}

/// `threefry4x32_R` of sixteen counters. It is written out so that two vectors of counters take
/// each round together: one alone would leave the processor waiting for its last result.
[[gnu::always_inline]] inline void fill_block(StreamKey key, std::uint64_t unit,
                                              std::uint64_t block, std::uint32_t* out) {
  constexpr std::array<std::array<unsigned, 2>, 8> rotations{{{R_32x4_0_0, R_32x4_0_1},
                                                              {R_32x4_1_0, R_32x4_1_1},
                                                              {R_32x4_2_0, R_32x4_2_1},
                                                              {R_32x4_3_0, R_32x4_3_1},
                                                              {R_32x4_4_0, R_32x4_4_1},
                                                              {R_32x4_5_0, R_32x4_5_1},
                                                              {R_32x4_6_0, R_32x4_6_1},
                                                              {R_32x4_7_0, R_32x4_7_1}}};
  std::array<std::uint32_t, 5> keys{low(key.seed), high(key.seed), low(key.cell), high(key.cell)};
  keys[4] = SKEIN_KS_PARITY32 ^ keys[0] ^ keys[1] ^ keys[2] ^ keys[3];
  const std::uint64_t first = block * counters_per_block;
  const std::array<std::uint32_t, 4> counter{low(first), high(first), low(unit), high(unit)};

  std::array<std::array<EightWords, 4>, 2> halves{};
  GENBOUND_UNROLLED
  for (std::size_t w = 0; w < 4; ++w) {
    halves[0][w] += counter[w] + keys[w];
    halves[1][w] = halves[0][w];
  }
  halves[0][0] += EightWords{0, 1, 2, 3, 4, 5, 6, 7};
  halves[1][0] += EightWords{8, 9, 10, 11, 12, 13, 14, 15};
  GENBOUND_UNROLLED
  for (unsigned round = 0; round < rounds; ++round) {
    GENBOUND_UNROLLED
    for (auto& x : halves) {
      GENBOUND_UNROLLED
      for (std::size_t pair = 0; pair < 2; ++pair) {
        EightWords& other = x[round % 2 == pair ? 1 : 3];
        x[2 * pair] += other;
        rotate_left(other, rotations[round % 8][pair]);
        other ^= x[2 * pair];
      }
      if (round % 4 != 3) continue;
      const unsigned injection = round / 4 + 1;
      GENBOUND_UNROLLED
      for (std::size_t w = 0; w < 4; ++w)
        x[w] += keys[(injection + w) % 5] + (w == 3 ? injection : 0);
    }
  }
  GENBOUND_UNROLLED
  for (std::size_t w = 0; w < 4; ++w) {
    *eight_at(out + w * counters_per_block) = halves[0][w];
    *eight_at(out + w * counters_per_block + 8) = halves[1][w];
  }
}

void scale_all(std::span<std::uint32_t> words, std::uint32_t bound) {
  vectorised(
      [words, bound] { each(words.size(), [&](std::size_t i) { scale_to(bound, words[i]); }); });
}

template <class Source>
void indices_from(Source& source, std::span<std::uint32_t> out, std::uint32_t bound) {
  source.words(out);
  if (bound <= one_word_suffices) return scale_all(out, bound);
  std::array<std::uint32_t, piece_size> finer;
  for (std::size_t at = 0; at < out.size(); at += piece_size) {
    const auto piece = out.subspan(at, std::min(piece_size, out.size() - at));
    source.words(std::span(finer).first(piece.size()));
    for (std::size_t i = 0; i < piece.size(); ++i) {
      piece[i] = high(std::uint64_t{piece[i]} * bound + high(std::uint64_t{finer[i]} * bound));
    }
  }
}

/// Box and Muller's pairs, each from a radius, an angle in the right half-plane and one more fair
/// sign. Short loops keep the processor busier than one long one.
void box_muller(const std::uint32_t* bits, std::size_t pairs, float* values) {
  vectorised([pairs, radial = bits, angular = bits + pairs, first = values,
              second = values + pairs] {
    each(pairs, [&](std::size_t i) {
      const auto odd_half = static_cast<float>(static_cast<std::int32_t>(radial[i] >> 1U)) + 0.5F;
      first[i] = -2 * elementary::logarithm(odd_half * 0x1p-31F);
    });
    each(pairs, [&](std::size_t i) {
      const float radius = std::sqrt(first[i]);
      const float turns = static_cast<float>(static_cast<std::int32_t>(angular[i])) * 0x1p-33F;
      const float cosine = elementary::sine_of_turns(0.25F - std::abs(turns));
      first[i] = radius * elementary::sine_of_turns(turns);
      second[i] =
          std::bit_cast<float>(std::bit_cast<std::uint32_t>(radius * cosine) ^ (radial[i] << 31U));
    });
  });
}

template <class Source>
void normals_from(Source& source, std::span<float> out) {
  alignas(64) std::array<std::uint32_t, piece_size> bits;
  std::array<float, piece_size> last;
  for (std::size_t at = 0; at < out.size(); at += piece_size) {
    const std::size_t count = std::min(piece_size, out.size() - at);
    const std::size_t pairs = (count + 1) / 2;
    source.words(std::span(bits).first(2 * pairs));
    box_muller(bits.data(), pairs, count % 2 == 0 ? &out[at] : last.data());
    if (count % 2 != 0) std::copy_n(last.begin(), count, &out[at]);
  }
}

}  // namespace

void BulkDraws::words(std::span<std::uint32_t> out) {
  vectorised([this, out] {
    Borrowed generators(*this);
    const auto fill = [&generators](std::uint32_t * to) __attribute__((always_inline)) {
      GENBOUND_UNROLLED
      for (std::size_t half = 0; half < 2; ++half) {
        EightWords words;
        generators.next(half, words);
        *eight_at(to + 8 * half) = words;
      }
    };
    const auto rest = out.last(out.size() % lanes);
    for (std::uint32_t* to = out.data(); to != rest.data(); to += lanes) fill(to);
    if (rest.empty()) return;
    std::array<std::uint32_t, lanes> last;
    fill(last.data());
    std::copy_n(last.begin(), rest.size(), rest.begin());
  });
}

void BulkDraws::indices(std::span<std::uint32_t> out, std::uint32_t bound) {
  indices_from(*this, out, bound);
}

void BulkDraws::normals(std::span<float> out) {
  normals_from(*this, out);
}

void Draws::words(std::span<std::uint32_t> out) {
  vectorised([key = key_, unit = unit_, block = blocks_used_, out]() mutable {
    std::array<std::uint32_t, block_size> last;
    for (std::size_t at = 0; at < out.size(); at += block_size) {
      const bool whole = at + block_size <= out.size();
      fill_block(key, unit, block++, whole ? &out[at] : last.data());
      if (!whole) std::copy_n(last.begin(), out.size() - at, &out[at]);
    }
  });
  blocks_used_ += (out.size() + block_size - 1) / block_size;
}

void Draws::indices(std::span<std::uint32_t> out, std::uint32_t bound) {
  indices_from(*this, out, bound);
}

void Draws::normals(std::span<float> out) {
  normals_from(*this, out);
}

std::uint32_t Draws::word() {
  if (words_left_ == 0) {
    words(words_);
    words_left_ = words_.size();
  }
  return words_[--words_left_];
}

double Draws::uniform() {
  const std::uint64_t coarse = word();
  return (static_cast<double>((coarse << 20U) | (word() >> 12U)) + 0.5) * 0x1p-52;
}

double Draws::normal() {
  if (normals_left_ == 0) {
    normals(normals_);
    normals_left_ = normals_.size();
  }
  return normals_[--normals_left_];
}

double Draws::chi_squared(double degrees) {
  if (degrees == 0) return 0;
  if (degrees == 1) return std::pow(normal(), 2);
  // Twice a Gamma(degrees/2), by Marsaglia and Tsang's rejection method.
  const double d = degrees / 2 - 1.0 / 3;
  const double c = 1 / std::sqrt(9 * d);
  while (true) {
    const double x = normal();
    const double v = (1 + c * x) * (1 + c * x) * (1 + c * x);
    const double u = (word() + 0.5) * 0x1p-32;
    if (v > 0 &&
        (u < 1 - 0.0331 * x * x * x * x || std::log(u) < x * x / 2 + d * (1 - v + std::log(v)))) {
      return 2 * d * v;
    }
  }
}

}  // namespace genbound
