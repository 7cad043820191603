#include "sim/runner.hpp"

#include <bit>

#include "io/simd.hpp"

namespace genbound {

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
