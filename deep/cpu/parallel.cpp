#include "deep/cpu/parallel.hpp"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/threads.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace genbound::deep::cpu {
namespace {

/// One thread's helpers. A step has hundreds of short loops, and `parallel_for` ends each by
/// spinning until every thread has come by, which on a busy machine takes far longer than the work.
/// Here the caller waits only for tasks that were begun.
class Crew {
 public:
  ~Crew() {
    std::unique_lock lock(mutex_);
    dismissed_ = true;
    lock.unlock();
    posted_.notify_all();
    for (std::thread& helper : helpers_) helper.join();
  }

  void run(int count, int threads, const Task& task) {
    for (auto slot = static_cast<int>(helpers_.size()) + 1; slot < threads; ++slot)
      helpers_.emplace_back([this, slot] { help(slot); });
    std::unique_lock lock(mutex_);
    task_ = &task;
    count_ = count;
    threads_ = threads;
    unbegun_ = count;
    unfinished_ = count;
    if (threads > 1) posted_.notify_all();
    work(lock, 0);
    await(lock, finished_, [&] { return unfinished_ == 0; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  bool has_work(int slot) const { return unbegun_ > 0 && slot < threads_; }

  void help(int slot) {
    std::unique_lock lock(mutex_);
    while (!dismissed_) {
      work(lock, slot);
      await(lock, posted_, [&] { return dismissed_ || has_work(slot); });
    }
  }

  void work(std::unique_lock<std::mutex>& lock, int slot) {
    const KernelMode mode;
    while (has_work(slot)) {
      const int index = count_ - unbegun_--;
      lock.unlock();
      try {
        (*task_)(index, slot);
        lock.lock();
      } catch (...) {
        lock.lock();
        failure_ = std::current_exception();
      }
      if (--unfinished_ == 0) finished_.notify_one();
    }
  }

  /// Polls for about as long as waking takes, and then sleeps.
  template <class Ready>
  static void await(std::unique_lock<std::mutex>& lock, std::condition_variable& signal,
                    const Ready& ready) {
    if (ready()) return;
    lock.unlock();
    const auto until = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (!ready() && std::chrono::steady_clock::now() < until) continue;
    lock.lock();
    signal.wait(lock, ready);
  }

  std::vector<std::thread> helpers_;
  std::mutex mutex_;
  std::condition_variable posted_, finished_;
  const Task* task_ = nullptr;
  int count_ = 0;
  std::exception_ptr failure_;
  /// Changed under the mutex, and polled without it.
  std::atomic<int> threads_ = 0, unbegun_ = 0, unfinished_ = 0;
  std::atomic<bool> dismissed_ = false;
};

/// Returns the bits that were set before.
unsigned set_float_control([[maybe_unused]] unsigned kept, [[maybe_unused]] unsigned added) {
#if defined(__x86_64__)
  const unsigned before = _mm_getcsr();
  _mm_setcsr((before & kept) | added);
  return before;
#else
  return 0;
#endif
}

constexpr unsigned denormals_as_zero = 0x8040;

}  // namespace

KernelMode::KernelMode()
    : threads_(thread_count()), control_(set_float_control(~0U, denormals_as_zero)) {
  set_thread_count(1);
}

KernelMode::~KernelMode() {
  set_thread_count(threads_);
  set_float_control(0, control_);
}

void share_out(int count, const Task& task) {
  thread_local Crew crew;
  crew.run(count, std::min(count, thread_count()), task);
}

}  // namespace genbound::deep::cpu
