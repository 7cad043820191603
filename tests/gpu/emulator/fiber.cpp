#include "tests/gpu/emulator/fiber.hpp"

namespace genbound::emulator {

#ifdef GENBOUND_ASSEMBLY_FIBERS

// ucontext makes a system call at each switch. This saves only what the System V ABI asks for.
asm(R"(
  .pushsection .text
  .globl genbound_switch_stacks
  .hidden genbound_switch_stacks
  .type genbound_switch_stacks, @function
genbound_switch_stacks:
  .irp name, rbp, rbx, r12, r13, r14, r15
  push %\name
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp name, r15, r14, r13, r12, rbx, rbp
  pop %\name
  .endr
  ret
  .popsection
)");

void Fiber::prepare(char* stack, std::size_t bytes, void (*entry)()) {
  constexpr int saved_registers = 6;
  // The stack is zeros, so the word above `entry` is a null return address that ends a backtrace.
  void** words = reinterpret_cast<void**>(stack + bytes) - 2;
  words[0] = reinterpret_cast<void*>(entry);
  top_ = words - saved_registers;
}

#else

void Fiber::prepare(char* stack, std::size_t bytes, void (*entry)()) {
  getcontext(&context_);
  context_.uc_stack.ss_sp = stack;
  context_.uc_stack.ss_size = bytes;
  makecontext(&context_, entry, 0);
}

// Not swapcontext: ASan intercepts it, and forgets the red zones on the stack that it resumes.
void Fiber::switch_to(Fiber& next) {
  volatile bool resumed = false;
  getcontext(&context_);
  if (resumed) return;
  resumed = true;
  setcontext(&next.context_);
}

#endif

}  // namespace genbound::emulator
