#pragma once

// The names are CUDA's.
// NOLINTBEGIN(readability-identifier-naming)

// What nvcc gives every .cu file without being asked.

#include <cuda_runtime.h>
#include <math.h>  // NOLINT(modernize-deprecated-headers): kernels call them without std::

#include <bit>
#include <type_traits>

#include "tests/gpu/emulator/kernel.hpp"

// Blocks run one at a time, so all can use the same variable. GCC ignores a section's name in a
// template, but not this attribute.
#undef __shared__
#define __shared__ static __attribute__((noinit))
#define __launch_bounds__(...)

#define threadIdx (::genbound::emulator::place.thread)
#define blockIdx (::genbound::emulator::place.block)
#define blockDim (::genbound::emulator::place.block_size)
#define gridDim (::genbound::emulator::place.grid_size)
inline constexpr int warpSize = 32;

#define GENBOUND_CALLER ::genbound::emulator::Site site = ::genbound::emulator::Site()

inline void __syncthreads(GENBOUND_CALLER) {
  genbound::emulator::wait_for_block(site);
}

inline void __syncwarp(unsigned mask = ~0U, GENBOUND_CALLER) {
  genbound::emulator::wait_for_warp(mask, site);
}

[[noreturn]] inline void __trap(GENBOUND_CALLER) {
  genbound::emulator::kernel_fault("trap", site);
}

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, GENBOUND_CALLER) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  return std::bit_cast<T>(
      static_cast<Bits>(genbound::emulator::shuffle(mask, std::bit_cast<Bits>(value), lane, site)));
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int bits, GENBOUND_CALLER) {
  return __shfl_sync(mask, value, static_cast<int>(threadIdx.x) ^ bits, site);
}

// One thread runs at a time, so memory is always in order.
inline void __threadfence() {}

// There is none for floats: their sum would depend on the order of the threads.
inline unsigned atomicAdd(unsigned* total, unsigned value) {
  return (*total += value) - value;
}

inline int atomicAdd(int* total, int value) {
  return (*total += value) - value;
}

inline unsigned atomicInc(unsigned* counter, unsigned last) {
  const unsigned old = *counter;
  *counter = old >= last ? 0 : old + 1;
  return old;
}

template <class T>
T __ldcg(const T* global) {
  return *global;
}

template <class T>
T __ldg(const T* global) {
  return *global;
}

template <class A, class B, class Common = std::common_type_t<A, B>>
Common min(A a, B b) {
  if constexpr (std::is_floating_point_v<Common>) return std::fmin(a, b);
  return static_cast<Common>(a) < static_cast<Common>(b) ? a : b;
}

template <class A, class B, class Common = std::common_type_t<A, B>>
Common max(A a, B b) {
  if constexpr (std::is_floating_point_v<Common>) return std::fmax(a, b);
  return static_cast<Common>(a) > static_cast<Common>(b) ? a : b;
}

inline float __uint_as_float(unsigned bits) {
  return std::bit_cast<float>(bits);
}

inline unsigned __float_as_uint(float value) {
  return std::bit_cast<unsigned>(value);
}

inline unsigned __umulhi(unsigned a, unsigned b) {
  return static_cast<unsigned>(std::uint64_t{a} * b >> 32U);
}

template <class Arguments>
cudaError_t cudaFuncSetAttribute(void (*kernel)(Arguments), cudaFuncAttribute attribute,
                                 int value) {
  return cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel), attribute, value);
}

// NOLINTEND(readability-identifier-naming)
