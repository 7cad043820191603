#pragma once

#include <algorithm>
#include <functional>

#include "deep/cpu/memory.hpp"

namespace genbound::deep::cpu {

/// While it lives, oneDNN keeps to the calling thread, and denormals, which are slow, count as
/// zero.
class KernelMode {
 public:
  KernelMode();
  ~KernelMode();
  KernelMode(const KernelMode&) = delete;
  KernelMode& operator=(const KernelMode&) = delete;

 private:
  int threads_;
  unsigned control_ = 0;
};

using Task = std::function<void(int index, int slot)>;
void share_out(int count, const Task& task);

/// Calls `body(i, slot)` for i < count, in KernelMode, on `thread_count()` threads. Calls that
/// overlap in time differ in their slot, which is below `count`.
template <class Body>
void in_parallel(int count, const Body& body) {
  share_out(count, std::cref(body));  // A reference needs no allocation.
}

/// Calls `body(first, count)` for the pieces of an array.
template <class Body>
void in_pieces(std::size_t size, const Body& body) {
  constexpr std::size_t piece = 16384;
  in_parallel(static_cast<int>(parts_of(size, piece)),
              [&](int i, int /*slot*/) { body(i * piece, std::min(piece, size - i * piece)); });
}

}  // namespace genbound::deep::cpu
