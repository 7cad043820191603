#pragma once

#include "check/search/prober.hpp"

namespace genbound {

struct SearchOutcome {
  /// A candidate that screened as violated. It still needs confirming.
  std::optional<Candidate> suspect;
  /// The best readings, best first.
  std::vector<Reading> leaders;
};

/// Climbs the score in rounds. Each round tries new points, neighbours of good ones and the edges
/// of the assumptions, and then gives the leaders more trials. It stops at the first suspect, or
/// when the budget is spent.
SearchOutcome search(const SearchSpace& space, Prober& prober, Draws& draws);

}  // namespace genbound
