#pragma once

#include <map>
#include <mutex>
#include <tuple>

#include "theory/bootstrap.hpp"

namespace genbound {

/// Drawing a resample of a few points costs more than scoring it, so samples of one size share
/// theirs. Threads may share a store.
class ResampleStore {
 public:
  /// The first `resamples` draws of a Resampler without clusters.
  const std::vector<Multiplicities>& of(std::size_t points, std::size_t resamples,
                                        std::uint64_t seed) {
    const std::lock_guard guard(mutex_);
    std::vector<Multiplicities>& drawn = drawn_[{points, resamples, seed}];
    const Resampler resampler(points, {}, seed);
    while (drawn.size() < resamples) drawn.push_back(resampler.draw(drawn.size()));
    return drawn;
  }

 private:
  std::mutex mutex_;
  std::map<std::tuple<std::size_t, std::size_t, std::uint64_t>, std::vector<Multiplicities>> drawn_;
};

}  // namespace genbound
