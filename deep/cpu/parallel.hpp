#pragma once

#include <omp.h>

#include <algorithm>
#include <functional>

#include "deep/cpu/memory.hpp"
#include "io/threads.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace genbound::deep::cpu {

/// While it lives, oneDNN keeps to the calling thread, and denormals, which are slow, count as
/// zero.
class KernelMode {
 public:
  KernelMode() {
    set_thread_count(1);
#if defined(__x86_64__)
    _mm_setcsr(control_ | 0x8040U);
#endif
  }
  ~KernelMode() {
    set_thread_count(threads_);
#if defined(__x86_64__)
    _mm_setcsr(control_);
#endif
  }
  KernelMode(const KernelMode&) = delete;
  KernelMode& operator=(const KernelMode&) = delete;

 private:
  int threads_ = thread_count();
#if defined(__x86_64__)
  unsigned control_ = _mm_getcsr();
#endif
};

/// Calls `body(i, slot)` for i < count. Calls that overlap in time differ in their slot, which is
/// below `count` and below the number of threads.
template <class Body>
void in_parallel(int count, const Body& body) {
  const bool thread_each = count <= thread_count();
  const auto task = [&](std::size_t index) {
    const KernelMode mode;
    const auto i = static_cast<int>(index);
    body(i, thread_each ? i : omp_get_thread_num());
  };
  parallel_for(count, std::cref(task));  // A reference needs no allocation.
}

/// Calls `body(first, count)` for the pieces of an array.
template <class Body>
void in_pieces(std::size_t size, const Body& body) {
  constexpr std::size_t piece = 16384;
  in_parallel(static_cast<int>(parts_of(size, piece)),
              [&](int i, int /*slot*/) { body(i * piece, std::min(piece, size - i * piece)); });
}

}  // namespace genbound::deep::cpu
