#include "tests/gpu/emulator/memory.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <map>
#include <vector>

#include "tests/gpu/emulator/machine.hpp"

namespace genbound::emulator {
namespace {

constexpr std::size_t address_space = std::size_t{1} << 36U;
/// Before and after each allocation. It is a whole number of pages on any machine.
constexpr std::size_t gap = 64 << 10;
/// CUDA promises this alignment, so the emulator gives no more.
constexpr std::size_t alignment = 256;

struct Arena {
  char* base = reserve_pages(address_space);
  std::size_t top = gap;
  std::size_t used = 0;
  std::map<const char*, std::size_t> sizes;
};

std::vector<Arena>& arenas() {
  static auto& all = *new std::vector<Arena>(settings().devices);
  return all;
}

Arena* working = nullptr;

std::size_t pages_for(std::size_t bytes) {
  return (alignment + bytes + gap - 1) / gap * gap;
}

}  // namespace

void* allocate(int device, std::size_t bytes) {
  if (bytes > free_bytes(device)) return nullptr;
  Arena& arena = arenas()[device];
  char* pages = arena.base + arena.top;
  arena.top += pages_for(bytes) + gap;
  require(arena.top <= address_space, "the emulated device has run out of addresses");
  __asan_poison_memory_region(pages - gap, pages_for(bytes) + 2 * gap);
  arena.used += bytes;
  arena.sizes[pages + alignment] = bytes;
  count(device, "live_allocations");
  return pages + alignment;
}

void begin_use(int device, void* allocation) {
  const std::size_t bytes = arenas()[device].sizes.at(static_cast<char*>(allocation));
  __asan_unpoison_memory_region(allocation, bytes);
  fill_with_junk(allocation, bytes);
}

void release(int device, void* allocation) {
  Arena& arena = arenas()[device];
  const auto found = arena.sizes.find(static_cast<char*>(allocation));
  require(found != arena.sizes.end() && is_accessible(allocation, found->second),
          "a freed pointer is not a live allocation of the stream's device");
  __asan_poison_memory_region(allocation, found->second);
  madvise(static_cast<char*>(allocation) - alignment, pages_for(found->second), MADV_DONTNEED);
  arena.used -= found->second;
  arena.sizes.erase(found);
  count(device, "live_allocations", -1);
}

std::size_t free_bytes(int device) {
  return settings().memory_bytes - arenas()[device].used;
}

DeviceAccess::DeviceAccess(int device) {
  working = &arenas()[device];
  set_access(working->base, working->top, true);
}

DeviceAccess::~DeviceAccess() {
  set_access(working->base, working->top, false);
  working = nullptr;
}

bool is_device_address(const void* pointer) {
  return std::any_of(arenas().begin(), arenas().end(), [&](const Arena& arena) {
    return overlap(pointer, 1, arena.base, address_space);
  });
}

bool is_accessible(const void* pointer, std::size_t bytes) {
  const auto* begin = static_cast<const char*>(pointer);
  auto owner = working->sizes.upper_bound(begin);
  if (owner == working->sizes.begin()) return false;
  --owner;
  return begin + bytes <= owner->first + owner->second && __asan_address_is_poisoned(begin) == 0;
}

void require_accessible(const void* pointer, std::size_t bytes, const char* what) {
  if (bytes == 0 || is_accessible(pointer, bytes)) return;
  fault(std::string(what) + " (" + std::to_string(bytes) +
        " bytes) is not inside a live allocation of the stream's device");
}

}  // namespace genbound::emulator
