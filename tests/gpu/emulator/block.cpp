#include "tests/gpu/emulator/block.hpp"

#include <sanitizer/asan_interface.h>

#include <bit>

#include "tests/gpu/emulator/fiber.hpp"
#include "tests/gpu/emulator/machine.hpp"

// shared_memory.ld puts every __shared__ variable between these two.
extern "C" char genbound_shared_begin, genbound_shared_end;

namespace genbound::emulator {

Place place;

namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t stack_bytes = 128 << 10;
constexpr std::size_t dynamic_room = 1 << 20;
constexpr std::size_t dynamic_start = dynamic_room / 4 + 128;

struct Thread {
  Fiber fiber;
  Site site;
  void (*serve)(const Requests&, Site) = nullptr;
  std::vector<Copy> copies;
};

/// Each mask has a bit for a lane. A living lane that is in none is running, or at a barrier.
struct Warp {
  std::uint32_t living;
  std::uint32_t ready;
  std::uint32_t meeting;
  Requests requests;
};

/// A thread runs until it must wait, and a warp until its block's next barrier. So threads are as
/// far apart as CUDA lets them be, and a missing barrier shows in one order or the other.
struct Scheduler {
  std::array<Thread, most_threads> threads;
  std::array<Warp, most_threads / warp_size> warps{};
  Fiber host;
  char* stacks = reserve_pages(most_threads * stack_bytes);
  char* dynamic = reserve_pages(dynamic_room) + dynamic_start;
  bool descending = settings().descending;

  Launch launch{};
  const void* arguments = nullptr;
  int warp_count = 0;
  int warps_stopped = 0;
  /// How many threads the block's last barrier held.
  int last_arrivals = 0;

  Scheduler();

  Thread& running() { return threads[place.thread.x]; }

  void release_warp(int w) {
    Warp& warp = warps[w];
    const Thread* lanes = &threads[static_cast<std::size_t>(w) * warp_size];
    const Thread& first = lanes[std::countr_zero(warp.meeting)];
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      if ((warp.living >> lane & 1U) == 0) {
        warp.requests[lane] = nullptr;
      } else if ((warp.meeting >> lane & 1U) == 0 || lanes[lane].site != first.site ||
                 lanes[lane].serve != first.serve) {
        kernel_fault("the lanes of a warp do not all reach this instruction", first.site);
      }
    }
    if (first.serve != nullptr) first.serve(warp.requests, first.site);
    warp.ready = warp.meeting;
    warp.meeting = 0;
  }

  /// False if every thread has returned.
  bool release_barrier() {
    const Thread* first = nullptr;
    int arrivals = 0;
    for (int w = 0; w < warp_count; ++w) {
      for (std::uint32_t left = warps[w].living; left != 0; left &= left - 1) {
        const Thread& thread = threads[w * warp_size + std::countr_zero(left)];
        if (arrivals++ == 0) first = &thread;
        if (thread.site != first->site) {
          kernel_fault("the threads of a block wait at different barriers", first->site);
        }
      }
      warps[w].ready = warps[w].living;
    }
    if (first != nullptr && arrivals < last_arrivals) {
      kernel_fault("threads that passed the last barrier never reach this one", first->site);
    }
    last_arrivals = arrivals;
    warps_stopped = 0;
    return first != nullptr;
  }

  Fiber& next() {
    while (warps_stopped < warp_count || release_barrier()) {
      const int w = descending ? warp_count - 1 - warps_stopped : warps_stopped;
      Warp& warp = warps[w];
      if (warp.ready == 0 && warp.meeting != 0) release_warp(w);
      if (warp.ready == 0) {
        ++warps_stopped;
        continue;
      }
      const int lane =
          descending ? warp_size - 1 - std::countl_zero(warp.ready) : std::countr_zero(warp.ready);
      warp.ready &= ~(1U << lane);
      place.thread.x = w * warp_size + lane;
      return running().fiber;
    }
    return host;
  }

  void yield() {
    Fiber& self = running().fiber;
    if (Fiber& other = next(); &other != &self) self.switch_to(other);
  }

  void run_block() {
    fill_with_junk(&genbound_shared_begin, &genbound_shared_end - &genbound_shared_begin);
    fill_with_junk(dynamic, launch.shared_bytes);
    warp_count = (launch.threads + warp_size - 1) / warp_size;
    for (int w = 0; w < warp_count; ++w) {
      const int lanes = launch.threads - w * warp_size;
      warps[w].living = warps[w].ready = lanes < warp_size ? (1U << lanes) - 1 : ~0U;
    }
    warps_stopped = last_arrivals = 0;
    host.switch_to(next());
  }
};

Scheduler* scheduler = nullptr;

[[noreturn]] void run_threads() {
  for (;;) {
    scheduler->launch.call(scheduler->launch.kernel, scheduler->arguments);
    scheduler->running().copies.clear();
    scheduler->warps[place.thread.x / warp_size].living &= ~(1U << place.thread.x % warp_size);
    scheduler->yield();
  }
}

Scheduler::Scheduler() {
  set_access(dynamic - dynamic_start, dynamic_room, true);
  __asan_poison_memory_region(dynamic - dynamic_start, dynamic_room);
  for (std::size_t t = 0; t < threads.size(); ++t) {
    char* stack = stacks + t * stack_bytes + page;
    set_access(stack, stack_bytes - page, true);
    // Staggered, or the tops of all stacks would fall in the same sets of the cache.
    threads[t].fiber.prepare(stack, stack_bytes - page - t % 64 * 576, run_threads);
  }
}

/// Tells ASan of all the stacks as one, for a whole grid: announcing each switch costs more than
/// the switch.
class OnFiberStacks {
 public:
  OnFiberStacks() {
    __sanitizer_start_switch_fiber(&fake_stack_, scheduler->stacks, most_threads * stack_bytes);
    __sanitizer_finish_switch_fiber(nullptr, &bottom_, &size_);
  }
  ~OnFiberStacks() {
    __sanitizer_start_switch_fiber(nullptr, bottom_, size_);
    __sanitizer_finish_switch_fiber(fake_stack_, nullptr, nullptr);
  }

 private:
  void* fake_stack_ = nullptr;
  const void* bottom_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace

void run_grid(const Launch& launch, const void* arguments) {
  if (scheduler == nullptr) scheduler = new Scheduler;
  scheduler->launch = launch;
  scheduler->arguments = arguments;
  const dim3 grid = place.grid_size = launch.grid;
  place.block_size = dim3(launch.threads);

  const OnFiberStacks announced;
  __asan_unpoison_memory_region(scheduler->dynamic, launch.shared_bytes);
  const unsigned blocks = grid.x * grid.y * grid.z;
  for (unsigned i = 0; i < blocks; ++i) {
    const unsigned block = scheduler->descending ? blocks - 1 - i : i;
    place.block = {block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y};
    scheduler->run_block();
  }
  __asan_poison_memory_region(scheduler->dynamic, launch.shared_bytes);
}

void wait_for_block(Site site) {
  scheduler->running().site = site;
  scheduler->yield();
}

void meet_warp(Site site, void* request, void (*serve)(const Requests&, Site)) {
  Thread& thread = scheduler->running();
  thread.site = site;
  thread.serve = serve;
  Warp& warp = scheduler->warps[place.thread.x / warp_size];
  warp.meeting |= 1U << place.thread.x % warp_size;
  warp.requests[place.thread.x % warp_size] = request;
  scheduler->yield();
}

std::vector<Copy>& pending_copies() {
  return scheduler->running().copies;
}

char* dynamic_shared() {
  return scheduler->dynamic;
}

bool is_shared_memory(const void* pointer, std::size_t bytes) {
  const auto within = [&](const char* begin, const char* end) {
    return pointer >= begin && static_cast<const char*>(pointer) + bytes <= end;
  };
  return within(scheduler->dynamic, scheduler->dynamic + scheduler->launch.shared_bytes) ||
         (within(&genbound_shared_begin, &genbound_shared_end) &&
          __asan_region_is_poisoned(const_cast<void*>(pointer), bytes) == nullptr);
}

void kernel_fault(const char* message, Site site) {
  using std::to_string;
  fault(std::string(site.file) + ":" + to_string(site.line) + ": " + message + " (thread " +
        to_string(place.thread.x) + " of block " + to_string(place.block.x) + "," +
        to_string(place.block.y) + "," + to_string(place.block.z) + ")");
}

}  // namespace genbound::emulator
