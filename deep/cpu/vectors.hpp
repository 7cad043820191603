#pragma once

#include <cstring>
#include <utility>

#include "base/simd.hpp"
#include "deep/cpu/elements.hpp"

/// Explicit vectors, for kernels that must keep many sums in registers.
namespace genbound::deep::cpu {

using Floats4 = float __attribute__((vector_size(16)));
using Floats8 = float __attribute__((vector_size(32)));
using Floats16 = float __attribute__((vector_size(64)));

template <class V>
inline constexpr int lanes_of = sizeof(V) / sizeof(float);

template <class V>
[[gnu::always_inline]] inline V load(const float* from) {
  V value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class V>
[[gnu::always_inline]] inline void store(float* to, const V& value) {
  std::memcpy(to, &value, sizeof value);
}

template <class T, int Lanes>
using VectorOf [[gnu::vector_size(sizeof(T) * Lanes)]] = T;

/// A shuffle takes one instruction, where GCC would convert in two halves.
template <class V>
[[gnu::always_inline]] inline V load(const Bfloat16* from) {
  VectorOf<std::uint16_t, lanes_of<V>> halves;
  std::memcpy(&halves, from, sizeof halves);
  V value;
  [&]<int... I>(std::integer_sequence<int, I...>) {
    value = reinterpret_cast<V>(__builtin_shufflevector(
        halves, decltype(halves){}, (I % 2 == 1 ? I / 2 : lanes_of<V> + I / 2)...));
  }
  (std::make_integer_sequence<int, 2 * lanes_of<V>>());
  return value;
}

/// Rounds as Bfloat16 does.
template <class V>
[[gnu::always_inline]] inline void store(Bfloat16* to, const V& value) {
  using Words = VectorOf<std::uint32_t, lanes_of<V>>;
  const auto all = reinterpret_cast<Words>(value);
  // NOLINTNEXTLINE(misc-redundant-expression): false in the lanes that hold NaN
  const Words rounded = value == value ? (all + 0x7fffU + ((all >> 16U) & 1U)) >> 16U : 0x7fc0U;
  const auto halves = __builtin_convertvector(rounded, VectorOf<std::uint16_t, lanes_of<V>>);
  std::memcpy(static_cast<void*>(to), &halves, sizeof halves);
}

/// The processor's widest vector that divides `channels`, which is a multiple of 8.
inline int lanes_for(int channels) {
  if (instruction_set() == InstructionSet::baseline) return 4;
  return instruction_set() == InstructionSet::avx512 && channels % 16 == 0 ? 16 : 8;
}

/// Like `vectorised`, but calls `kernel<V>()` with the vector type V of that many lanes.
template <class Kernel>
void with_lanes([[maybe_unused]] int lanes, const Kernel& kernel) {
#if defined(__x86_64__)
  const auto widest = [&] { kernel.template operator()<Floats16>(); };
  const auto wide = [&] { kernel.template operator()<Floats8>(); };
  if (lanes == 16) return detail::with_avx512(widest);
  if (lanes == 8) return detail::with_avx2(wide);
#endif
  const auto narrow = [&] { kernel.template operator()<Floats4>(); };
  detail::with_baseline(narrow);
}

}  // namespace genbound::deep::cpu
