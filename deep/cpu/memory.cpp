#include "deep/cpu/memory.hpp"

#include "base/error.hpp"
#include "base/machine.hpp"

namespace genbound::deep::cpu {

Block::Block(std::size_t bytes) : bytes_(bytes) {
  std::size_t room = bytes + 64;
  void* start = std::calloc(room, 1);
  owned_.reset(start);
  if (start == nullptr)
    fail<MachineError>("out of memory for {} MiB more of a network; try a smaller batch",
                       parts_of(bytes, times(1024, 1024)));
  start_ = static_cast<std::byte*>(std::align(64, bytes, start, room));
  prefer_huge_pages(start_, bytes);
}

}  // namespace genbound::deep::cpu
