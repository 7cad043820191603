#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

/// What a kernel, and the code that launches one, may ask of the emulator.
namespace genbound::emulator {

/// A line of a kernel. As a default argument, it is the caller's.
struct Site {
  explicit Site(const char* in = __builtin_FILE(), int at = __builtin_LINE())
      : file(in), line(at) {}
  bool operator==(const Site&) const = default;

  const char* file;
  int line;
};

struct Launch {
  const void* kernel;
  /// Calls the kernel with a copy of the arguments.
  void (*call)(const void* kernel, const void* arguments);
  dim3 grid;
  int threads;
  std::size_t shared_bytes;
};

/// Copies the arguments, as the driver does.
void enqueue(const Launch& launch, cudaStream_t stream, const void* arguments, std::size_t bytes);

/// Of the thread that is running.
struct Place {
  uint3 thread;
  uint3 block;
  dim3 block_size;
  dim3 grid_size;
};
[[gnu::visibility("hidden")]] extern Place place;

char* dynamic_shared();
void wait_for_block(Site site);
void wait_for_warp(unsigned mask, Site site);
/// The `value` that lane `source` gave.
std::uint64_t shuffle(unsigned mask, std::uint64_t value, unsigned source, Site site);
[[noreturn]] void kernel_fault(const char* message, Site site);

// As in gpu/hardware.cuh.
void start_copy(void* shared, const void* global, bool zeros, Site site);
void finish_copies();
void load_matrices(std::uint32_t* parts, const void* row, bool transposed, Site site);
void multiply_add(float* c, const std::uint32_t* a, std::uint32_t b0, std::uint32_t b1, Site site);

}  // namespace genbound::emulator
