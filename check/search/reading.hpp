#pragma once

#include "check/search/search_space.hpp"
#include "check/verdict/results.hpp"

namespace genbound {

/// Each depth has this many times the trials of the one before.
inline constexpr std::uint64_t trials_per_depth = 8;
inline constexpr std::size_t depths = 6;

/// A candidate, and how hard to look at it.
struct Probe {
  Candidate candidate;
  std::size_t depth = 0;
  /// Whether a model's draws may be tilted towards a rare failure.
  bool tilts = false;
  /// How many times the usual work it may take.
  double allowance = infinity;
};

/// What a probe showed. It may be noisy.
struct Reading {
  Probe probe;
  /// From −1 to 1 where the assumptions seem met, and positive where the statement seems to fail.
  /// Lower where they are not met, the more so the further off; −∞ if it was not run.
  double score = -infinity;
  /// The score, less what luck may well have added. Searches climb this.
  double merit = -infinity;
  /// The margin over its uncertainty. From 1 on, the test calls it a violation.
  double significance = 0;
  /// The size of the side that should be the larger.
  double bound = 0;
  std::uint64_t trials = 0;
  bool exact = false;
  bool violated = false;
  /// Whether a deeper look could make a violation of it.
  bool is_open = false;
  /// Whether an assumption seems met, but is undecided.
  bool is_in_doubt = false;
  /// Whether it speaks of an event that never happened.
  bool is_unseen = false;
  /// Whether the failure is so rare that a test might give up on it.
  bool is_rare = false;
  /// Whether a larger allowance might have let it run.
  bool was_passed_over = false;
  /// In the units of `Simulation::cost`.
  double work = 0;

  bool applies() const { return score >= -1; }
  /// The order of tightness. What is known to meet the assumptions comes first, and then what was
  /// seen comes before any upper limit.
  double standing() const {
    return applies() ? merit + (is_unseen ? 0 : 3) + (is_in_doubt ? 0 : 6) : merit;
  }
};

/// Of the result's cell that is furthest from a violation. It has no probe.
Reading reading_of(const ClaimResult& result);

}  // namespace genbound
