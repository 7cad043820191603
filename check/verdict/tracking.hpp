#pragma once

#include "check/verdict/results.hpp"

namespace genbound {

/// How one measure of a claim's `track` orders the settings that meet the assumptions, beside the
/// target. It describes the estimates, and is no verdict.
struct Tracking {
  /// Pairs of settings that differ in one key alone. A pair is unresolved if its two intervals
  /// overlap, for the measure or for the target. Equal values do.
  struct Pairs {
    std::size_t same = 0;
    std::size_t opposite = 0;
    std::size_t unresolved = 0;
  };
  std::string measure;
  std::size_t settings = 0;
  /// Kendall's τb over all the settings.
  double kendall = undefined;
  /// By the key, as the grid writes it: `steps = "4 * n"` stays one value as n changes.
  std::map<std::string, Pairs> pairs;
};

/// One for each measure.
std::vector<Tracking> tracking_of(const ClaimResult& result);
/// A sentence; empty if there is nothing to compare.
std::string describe_tracking(const ClaimResult& result);

}  // namespace genbound
