#include "base/random.hpp"

#include <Random123/threefry.h>

#include <algorithm>
#include <cmath>

#include "base/elementary.hpp"
#include "base/simd.hpp"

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

void fill_block(StreamKey key, std::uint64_t unit, std::uint64_t block, std::uint32_t* out) {
  const threefry4x32_key_t words{{low(key.seed), high(key.seed), low(key.cell), high(key.cell)}};
  const std::uint64_t first = block * counters_per_block;
  for (std::uint32_t i = 0; i < counters_per_block; ++i) {
    const threefry4x32_ctr_t counter{{low(first) + i, high(first), low(unit), high(unit)}};
    const threefry4x32_ctr_t random = threefry4x32_R(rounds, counter, words);
    for (std::size_t w = 0; w < 4; ++w) out[w * counters_per_block + i] = random.v[w];
  }
}

/// Box and Muller's pair, from an angle in the right half-plane and one more fair sign.
void box_muller(std::uint32_t radial, std::uint32_t angular, float& first, float& second) {
  const float u = (static_cast<float>(static_cast<std::int32_t>(radial >> 1U)) + 0.5F) * 0x1p-31F;
  const float radius = std::sqrt(-2 * elementary::logarithm(u));
  const float turns = static_cast<float>(static_cast<std::int32_t>(angular)) * 0x1p-33F;
  const float cosine = elementary::sine_of_turns(0.25F - std::abs(turns));
  first = radius * elementary::sine_of_turns(turns);
  second = std::bit_cast<float>(std::bit_cast<std::uint32_t>(radius * cosine) ^ (radial << 31U));
}

}  // namespace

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
  words(out);
  constexpr std::uint32_t one_word_suffices = 1U << 12U;
  if (bound <= one_word_suffices) {
    vectorised([out, bound] {
      // The high half of a 64-bit product, in 32-bit steps, which vectorise better.
      each(out.size(), [&](std::size_t i) {
        out[i] = ((out[i] >> 16U) * bound + (((out[i] & 0xFFFFU) * bound) >> 16U)) >> 16U;
      });
    });
    return;
  }
  std::array<std::uint32_t, piece_size> finer;
  for (std::size_t at = 0; at < out.size(); at += piece_size) {
    const auto piece = out.subspan(at, std::min(piece_size, out.size() - at));
    words(std::span(finer).first(piece.size()));
    for (std::size_t i = 0; i < piece.size(); ++i) {
      piece[i] = high(std::uint64_t{piece[i]} * bound + high(std::uint64_t{finer[i]} * bound));
    }
  }
}

void Draws::normals(std::span<float> out) {
  std::array<std::uint32_t, piece_size> bits;
  std::array<float, piece_size> last;
  for (std::size_t at = 0; at < out.size(); at += piece_size) {
    const std::size_t count = std::min(piece_size, out.size() - at);
    const std::size_t pairs = (count + 1) / 2;
    float* values = count % 2 == 0 ? &out[at] : last.data();
    words(std::span(bits).first(2 * pairs));
    vectorised([&bits, values, pairs] {
      each(pairs, [&](std::size_t i) {
        box_muller(bits[i], bits[pairs + i], values[i], values[pairs + i]);
      });
    });
    if (count % 2 != 0) std::copy_n(last.begin(), count, &out[at]);
  }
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
