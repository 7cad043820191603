#pragma once

#include <algorithm>

#include "deep/formulas.hpp"
#include "gpu/hardware.cuh"
#include "gpu/kernels.hpp"

/// What all kernels share. Every block has `block_size` threads.
namespace genbound::gpu {

using Bf16 = __nv_bfloat16;

inline constexpr int block_size = 256;
inline constexpr int warps = block_size / 32;

template <class Arguments>
void start(Queue queue, void (*kernel)(Arguments), dim3 grid, const Arguments& arguments,
           std::size_t shared_bytes = 0) {
  enqueue(kernel, grid, block_size, shared_bytes, queue.stream, arguments);
  check(cudaGetLastError(), "to start a kernel");
}

/// Of a kernel's two instances, the one for the queue's maps.
template <class Kernel>
Kernel typed(Queue queue, Kernel for_fp32, Kernel for_bf16) {
  return queue.precision == Precision::bf16 ? for_bf16 : for_fp32;
}

/// Enough blocks for one thread an item; `item` is a thread's.
inline unsigned blocks_for(std::size_t items) {
  return static_cast<unsigned>((items + block_size - 1) / block_size);
}
__device__ inline std::size_t item() {
  return static_cast<std::size_t>(blockIdx.x) * block_size + threadIdx.x;
}

__device__ inline std::uint32_t pack(float low, float high) {
  const __nv_bfloat162_raw pair = __floats2bfloat162_rn(low, high);
  std::uint32_t bits;
  memcpy(&bits, &pair, sizeof bits);
  return bits;
}
__device__ inline float low_of(std::uint32_t pair) {
  return __uint_as_float(pair << 16U);
}
__device__ inline float high_of(std::uint32_t pair) {
  return __uint_as_float(pair & 0xffff0000U);
}

/// Eight neighbouring channels of a pixel: the unit in which maps are read and written.
struct Octet {
  float value[8];

  __device__ float& operator[](int i) { return value[i]; }
  __device__ float operator[](int i) const { return value[i]; }
};

__device__ inline Octet unpack(uint4 b) {
  return {{low_of(b.x), high_of(b.x), low_of(b.y), high_of(b.y), low_of(b.z), high_of(b.z),
           low_of(b.w), high_of(b.w)}};
}
__device__ inline uint4 pack(const Octet& o) {
  return {pack(o[0], o[1]), pack(o[2], o[3]), pack(o[4], o[5]), pack(o[6], o[7])};
}

template <class T>
__device__ Octet load(const void* map, std::size_t octet) {
  if constexpr (sizeof(T) == 2) {
    return unpack(static_cast<const uint4*>(map)[octet]);
  } else {
    const float4 a = static_cast<const float4*>(map)[2 * octet];
    const float4 b = static_cast<const float4*>(map)[2 * octet + 1];
    return {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}};
  }
}

template <class T>
__device__ void store(void* map, std::size_t octet, const Octet& o) {
  if constexpr (sizeof(T) == 2) {
    static_cast<uint4*>(map)[octet] = pack(o);
  } else {
    static_cast<float4*>(map)[2 * octet] = float4{o[0], o[1], o[2], o[3]};
    static_cast<float4*>(map)[2 * octet + 1] = float4{o[4], o[5], o[6], o[7]};
  }
}

template <class T>
__device__ float element(const void* map, std::size_t i) {
  return static_cast<float>(static_cast<const T*>(map)[i]);
}

/// Every thread of the block calls it, once, and thread 0 gets the sum.
static __device__ inline float block_sum(float value) {
  __shared__ float of_warp[warps];
  for (int other = 16; other > 0; other /= 2) value += __shfl_xor_sync(~0U, value, other);
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  for (int w = 1; w < warps; ++w) value += of_warp[w];
  return value;
}

}  // namespace genbound::gpu
