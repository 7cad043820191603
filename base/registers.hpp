#pragma once

#include <cstdint>

#include "base/simd.hpp"

/// Before a short loop of fixed length: writes it out, so that arrays indexed by it are registers.
#define GENBOUND_UNROLLED _Pragma("GCC unroll 16")
/// Keeps a loop as it is, so that the compiler cannot mix its turns with what follows.
#define GENBOUND_ROLLED _Pragma("GCC unroll 1")

/// Vectors of one register, for the few loops whose values must not pass through memory, as those
/// of `each` do. All is inlined, to take the caller's instruction set. No function takes or returns
/// a vector by value, since the way to do so depends on that set.
namespace genbound {

using Four [[gnu::vector_size(32)]] = double;
using FourBits [[gnu::vector_size(32)]] = std::uint64_t;
using EightInts [[gnu::vector_size(32)]] = std::int32_t;
using EightWords [[gnu::vector_size(32)]] = std::uint32_t;

using UnalignedFour [[gnu::aligned(8)]] = Four;
using UnalignedInts [[gnu::aligned(4)]] = EightInts;
using UnalignedWords [[gnu::aligned(4)]] = EightWords;

/// The numbers of an array from `first` on. These are pointers because clang takes any reference to
/// a vector to be aligned; so do not bind one to the result.
[[gnu::always_inline]] inline UnalignedFour* four_at(double* first) {
  return reinterpret_cast<UnalignedFour*>(first);
}
[[gnu::always_inline]] inline const UnalignedFour* four_at(const double* first) {
  return reinterpret_cast<const UnalignedFour*>(first);
}
[[gnu::always_inline]] inline UnalignedInts* eight_at(std::int32_t* first) {
  return reinterpret_cast<UnalignedInts*>(first);
}
[[gnu::always_inline]] inline const UnalignedInts* eight_at(const std::int32_t* first) {
  return reinterpret_cast<const UnalignedInts*>(first);
}
[[gnu::always_inline]] inline UnalignedWords* eight_at(std::uint32_t* first) {
  return reinterpret_cast<UnalignedWords*>(first);
}
[[gnu::always_inline]] inline const UnalignedWords* eight_at(const std::uint32_t* first) {
  return reinterpret_cast<const UnalignedWords*>(first);
}

template <class T>
[[gnu::always_inline]] inline void convert(const T* first, Four& out) {
  out = Four{static_cast<double>(first[0]), static_cast<double>(first[1]),
             static_cast<double>(first[2]), static_cast<double>(first[3])};
}

[[gnu::always_inline]] inline void widen(const std::uint32_t* first, FourBits& out) {
  out = FourBits{first[0], first[1], first[2], first[3]};
}

/// out = mask ? a : b, where each lane of the mask is all ones or all zeros.
[[gnu::always_inline]] inline void select_lanes(const FourBits& mask, const UnalignedFour& a,
                                                const UnalignedFour& b, Four& out) {
  out = Four((mask & FourBits(a)) | (~mask & FourBits(b)));
}

/// out = f(x), lane by lane.
template <class Function>
[[gnu::always_inline]] inline void map_lanes(const Four& x, Four& out, Function&& f) {
  std::array<double, 4> values;
  *four_at(values.data()) = x;
  each(4, [&](std::size_t l) { values[l] = f(values[l]); });
  out = *four_at(values.data());
}

[[gnu::always_inline]] inline void rotate_left(EightWords& x, unsigned places) {
  x = x << places | x >> (32 - places);
}

[[gnu::always_inline]] inline double sum_across(const Four& x) {
  return (x[0] + x[2]) + (x[1] + x[3]);
}

/// As `sum_of`, which waits for each addition and then adds its lanes one by one. This takes more
/// code, and a third of the time on some dozens of terms.
template <class Term>
[[gnu::always_inline]] inline double quick_sum_of(std::size_t count, Term&& term) {
  Four even{};
  Four odd{};
  std::size_t i = 0;
  for (; i + 8 <= count; i += 8) {
    std::array<double, 8> terms;
    each(8, [&](std::size_t l) { terms[l] = term(i + l); });
    even += *four_at(terms.data());
    odd += *four_at(terms.data() + 4);
  }
  double total = sum_across(even + odd);
  for (std::size_t l = 0; l < count % 8; ++l) total += term(i + l);
  return total;
}

}  // namespace genbound
