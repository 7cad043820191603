#include "base/threads.hpp"

#include <omp.h>

#include <atomic>
#include <exception>
#include <mutex>

#include "base/cancel.hpp"
#include "base/machine.hpp"

namespace genbound {

void set_thread_count(int threads) {
  omp_set_num_threads(threads);
}

int thread_count() {
  return omp_get_max_threads();
}

void require_thread_memory(double bytes, std::string_view what) {
  require_memory(bytes * thread_count(), what);
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  std::exception_ptr failure;
  std::atomic<std::size_t> failed_at = count;
  std::mutex recording;
  const CancelScope::Question is_cancelled = CancelScope::current();
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (std::size_t i = 0; i < count; ++i) {
    try {
      if (i >= failed_at) continue;
      const CancelScope on_behalf(is_cancelled);
      stop_if_cancelled();
      body(i);
    } catch (...) {
      const std::lock_guard lock(recording);
      if (i < failed_at) failure = std::current_exception();
      failed_at = std::min(i, failed_at.load());
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace genbound
