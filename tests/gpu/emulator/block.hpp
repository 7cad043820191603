#pragma once

#include <array>
#include <vector>

#include "tests/gpu/emulator/kernel.hpp"

/// Runs a grid: one block after another, each thread a fiber.
namespace genbound::emulator {

inline constexpr int warp_size = 32;
inline constexpr int most_threads = 1024;

void run_grid(const Launch& launch, const void* arguments);

/// What each lane brought to a meeting of its warp; null for one that has returned.
using Requests = std::array<void*, warp_size>;

/// Stops until every lane is at this site. Then `serve`, if there is one, runs once for all.
void meet_warp(Site site, void* request, void (*serve)(const Requests&, Site));

/// An asynchronous copy of 16 bytes; `from` is null for zeros.
struct Copy {
  void* to;
  const void* from;
};
/// The running thread's.
std::vector<Copy>& pending_copies();

bool is_shared_memory(const void* pointer, std::size_t bytes);

}  // namespace genbound::emulator
