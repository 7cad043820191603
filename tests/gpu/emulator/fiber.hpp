#pragma once

#include <cstddef>

#if defined(__x86_64__) && !defined(GENBOUND_PORTABLE_FIBERS)
#define GENBOUND_ASSEMBLY_FIBERS
extern "C" [[gnu::visibility("hidden")]] void genbound_switch_stacks(void** from, void* to);
#else
#include <ucontext.h>
#endif

namespace genbound::emulator {

/// A place where execution stopped, with its own stack.
class Fiber {
 public:
  /// The first switch to this fiber calls `entry`, which must never return.
  void prepare(char* stack, std::size_t bytes, void (*entry)());

#ifdef GENBOUND_ASSEMBLY_FIBERS
  void switch_to(Fiber& next) {
    genbound_switch_stacks(&top_, next.top_);
  }

 private:
  void* top_ = nullptr;
#else
  void switch_to(Fiber& next);

 private:
  ucontext_t context_{};
#endif
};

}  // namespace genbound::emulator
