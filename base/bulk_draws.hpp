#pragma once

#include "base/random.hpp"
#include "base/registers.hpp"

namespace genbound {

/// Up to this bound, one word gives an index whose probabilities are right to one part in a
/// million.
inline constexpr std::uint32_t one_word_suffices = 1U << 12U;

/// Turns a word, or a vector of them, into such an index. It is the high half of a 64-bit product,
/// in 32-bit steps, which vectorise better.
template <class Word>
[[gnu::always_inline]] inline void scale_to(std::uint32_t bound, Word& word) {
  word = ((word >> 16U) * bound + (((word & 0xFFFFU) * bound) >> 16U)) >> 16U;
}

/// For a trial that needs thousands of random numbers: the laws of `Draws`, at a third of the price
/// for a word. Sixteen of Blackman and Vigna's xoshiro128++ run side by side. Their states come
/// from `draws`, so they too depend on the key and the trial alone.
class BulkDraws {
 public:
  /// Words are made this many at a time, one by each generator; the rest are discarded.
  static constexpr std::size_t lanes = 16;

  explicit BulkDraws(Draws& draws) { draws.words(state_); }

  void words(std::span<std::uint32_t> out);
  void indices(std::span<std::uint32_t> out, std::uint32_t bound);
  void normals(std::span<float> out);

  /// Borrows the generators for the length of a kernel, so that they stay in registers.
  class Borrowed {
   public:
    [[gnu::always_inline]] explicit Borrowed(BulkDraws& owner) : home_(owner.state_.data()) {
      GENBOUND_UNROLLED
      for (std::size_t i = 0; i < 8; ++i) halves_[i % 2][i / 2] = *eight_at(home_ + 8 * i);
    }
    [[gnu::always_inline]] ~Borrowed() {
      GENBOUND_UNROLLED
      for (std::size_t i = 0; i < 8; ++i) *eight_at(home_ + 8 * i) = halves_[i % 2][i / 2];
    }
    Borrowed(const Borrowed&) = delete;
    Borrowed& operator=(const Borrowed&) = delete;

    /// From the first eight generators, or the last.
    [[gnu::always_inline]] void next(std::size_t half, EightWords& words) {
      auto& [a, b, c, d] = halves_[half];
      const EightWords shifted = b << 9U;
      words = a + d;
      rotate_left(words, 7);
      words += a;
      c ^= a;
      d ^= b;
      b ^= c;
      a ^= d;
      c ^= shifted;
      rotate_left(d, 11);
    }

   private:
    std::uint32_t* home_;
    std::array<std::array<EightWords, 4>, 2> halves_;
  };

 private:
  /// Word w of generator l is at w·lanes + l.
  std::array<std::uint32_t, 4 * lanes> state_;
};

}  // namespace genbound
