#pragma once

#include <cuda_bf16.h>

#include "tests/gpu/shadow/builtins.cuh"

/// Takes the place of gpu/hardware.cuh, which says what each function does.
namespace genbound::gpu {

template <class Arguments>
void enqueue(void (*kernel)(Arguments), dim3 grid, int threads, std::size_t shared_bytes,
             cudaStream_t stream, const Arguments& arguments) {
  static_assert(std::is_trivially_copyable_v<Arguments> && sizeof(Arguments) <= 4096);
  const auto call = [](const void* erased, const void* bytes) {
    reinterpret_cast<void (*)(Arguments)>(const_cast<void*>(erased))(
        *static_cast<const Arguments*>(bytes));
  };
  // Stale bytes between the members could pass for a host pointer.
  Arguments copy = arguments;
#if __has_builtin(__builtin_clear_padding)
  __builtin_clear_padding(&copy);
#endif
  emulator::enqueue({reinterpret_cast<const void*>(kernel), call, grid, threads, shared_bytes},
                    stream, &copy, sizeof copy);
}

using emulator::dynamic_shared;
using emulator::finish_copies;

inline void start_copy(void* shared, const void* global, bool zeros, GENBOUND_CALLER) {
  emulator::start_copy(shared, global, zeros, site);
}

struct Fragments {
  std::uint32_t part[4];
};

inline Fragments load_fragments(const void* row, GENBOUND_CALLER) {
  Fragments f;
  emulator::load_matrices(f.part, row, false, site);
  return f;
}

inline Fragments load_transposed(const void* row, GENBOUND_CALLER) {
  Fragments f;
  emulator::load_matrices(f.part, row, true, site);
  return f;
}

inline void multiply_add(float (&c)[4], const Fragments& a, std::uint32_t b0, std::uint32_t b1,
                         GENBOUND_CALLER) {
  emulator::multiply_add(c, a.part, b0, b1, site);
}

}  // namespace genbound::gpu
