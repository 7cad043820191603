#pragma once

#include <cstring>

#include "io/simd.hpp"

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
