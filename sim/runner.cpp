#include "sim/runner.hpp"

#include <omp.h>

#include <atomic>
#include <bit>
#include <exception>

#include "io/machine.hpp"
#include "sim/simd.hpp"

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
  std::atomic<bool> failed = false;
#pragma omp parallel for schedule(dynamic) if (count > 1)
  for (std::size_t i = 0; i < count; ++i) {
    try {
      if (!failed) body(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

std::size_t chunk_size(const Simulation& simulation) {
  constexpr double chunk_cost = 1e6;
  const double trials = std::clamp<double>(chunk_cost / simulation.cost(), group_size, 512);
  return std::bit_floor(static_cast<std::size_t>(trials));
}

std::size_t chunks_per_round(const Simulation& simulation) {
  constexpr double round_cost = 2.5e8;
  const double chunk_cost = simulation.cost() * static_cast<double>(chunk_size(simulation));
  return static_cast<std::size_t>(std::clamp(round_cost / chunk_cost, 2.0, 256.0)) *
         static_cast<std::size_t>(thread_count());
}

}  // namespace genbound
