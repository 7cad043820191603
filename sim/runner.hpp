#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "base/threads.hpp"
#include "sim/simulation.hpp"

namespace genbound {

/// Trials in one unit of work: a power of two that depends on the simulation alone.
std::size_t chunk_size(const Simulation& simulation);
/// Chunks between two reports of progress.
std::size_t chunks_per_round(const Simulation& simulation);

/// Throws an InputError if a trial lies outside what its simulation declares, since every interval
/// that rests on a range would then be void.
void check_ranges(const Simulation& simulation, const Trials& trials);

/// Runs the trials [first, end). `digest(trials)` reduces a chunk on any thread; `merge(digested)`
/// then takes the chunks in order, so sums do not depend on the thread count and memory does not
/// grow with the trials. `advance(trials)` hears of each finished round.
template <class Digest, class Merge, class Advance>
void run_trials(const Simulation& simulation, StreamKey key, std::uint64_t first, std::uint64_t end,
                Digest digest, Merge merge, Advance advance) {
  const std::uint64_t chunk = chunk_size(simulation);
  const std::uint64_t round = chunk * chunks_per_round(simulation);
  for (; first < end; first += round) {
    const std::uint64_t count = std::min(round, end - first);
    std::vector<std::invoke_result_t<Digest, const Trials&>> digests((count + chunk - 1) / chunk);
    parallel_for(digests.size(), [&](std::size_t c) {
      Trials trials(simulation.quantities().size(), first + c * chunk,
                    std::min(chunk, count - c * chunk));
      simulation.run(key, trials);
      check_ranges(simulation, trials);
      digests[c] = digest(trials);
    });
    for (const auto& digested : digests) merge(digested);
    advance(count);
  }
}

}  // namespace genbound
