#pragma once

#include <cuda_bf16.h>
#include <cuda_runtime.h>

#include <cstdint>

/// All that only nvcc can compile. The emulator in tests/gpu puts its own copy in this file's
/// place.
namespace genbound::gpu {

/// An error shows in cudaGetLastError.
template <class Arguments>
void enqueue(void (*kernel)(Arguments), dim3 grid, int threads, std::size_t shared_bytes,
             cudaStream_t stream, const Arguments& arguments) {
  kernel<<<grid, threads, shared_bytes, stream>>>(arguments);
}

/// The launch's `shared_bytes`, aligned to 128.
__device__ inline char* dynamic_shared() {
  extern __shared__ __align__(128) char bytes[];
  return bytes;
}

// The rest needs sm_80. On older cards the host never launches a kernel that uses it.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define GENBOUND_PTX(...) asm volatile(__VA_ARGS__)
#else
#define GENBOUND_PTX(...) __trap()
#endif

/// Starts to copy 16 aligned bytes, or to write zeros without reading `global`.
__device__ inline void start_copy([[maybe_unused]] void* shared,
                                  [[maybe_unused]] const void* global,
                                  [[maybe_unused]] bool zeros) {
  GENBOUND_PTX("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                   static_cast<std::uint32_t>(__cvta_generic_to_shared(shared))),
               "l"(global), "r"(zeros ? 0 : 16)
               : "memory");
}

/// Waits for this thread's copies.
__device__ inline void finish_copies() {
  GENBOUND_PTX("cp.async.wait_all;" ::: "memory");
}

/// Four 8×8 matrices of 16-bit values, spread over a warp: lane l holds elements 2(l%4) and
/// 2(l%4) + 1 of row l/4 of each.
struct Fragments {
  std::uint32_t part[4];
};

/// Lane l gives the address of row l%8 of matrix l/8: 16 aligned bytes of shared memory.
__device__ inline Fragments load_fragments([[maybe_unused]] const void* row) {
  Fragments f{};
  GENBOUND_PTX("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(f.part[0]), "=r"(f.part[1]), "=r"(f.part[2]), "=r"(f.part[3])
               : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(row)))
               : "memory");
  return f;
}

/// Likewise, with each matrix transposed.
__device__ inline Fragments load_transposed([[maybe_unused]] const void* row) {
  Fragments f{};
  GENBOUND_PTX("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(f.part[0]), "=r"(f.part[1]), "=r"(f.part[2]), "=r"(f.part[3])
               : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(row)))
               : "memory");
  return f;
}

/// C (16×8) += A (16×16) · B (16×8) in bf16, as PTX's mma.m16n8k16 lays them out. A's parts are its
/// top left, bottom left, top right and bottom right; `b0` and `b1` are the halves of Bᵀ; lane l
/// holds columns 2(l%4) and 2(l%4) + 1 of rows l/4 and l/4 + 8 of C.
__device__ inline void multiply_add([[maybe_unused]] float (&c)[4],
                                    [[maybe_unused]] const Fragments& a,
                                    [[maybe_unused]] std::uint32_t b0,
                                    [[maybe_unused]] std::uint32_t b1) {
  GENBOUND_PTX(
      "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a.part[0]), "r"(a.part[1]), "r"(a.part[2]), "r"(a.part[3]), "r"(b0), "r"(b1));
}

}  // namespace genbound::gpu
