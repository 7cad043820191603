#pragma once

#include <set>

#include "check/search/prober.hpp"
#include "check/search/shortlist.hpp"

namespace genbound {

/// Proposes new candidates from the best so far.
class Climb {
 public:
  Climb(SearchSpace& space, Prober& prober, Draws& draws)
      : space_(space), prober_(prober), draws_(draws) {}

  /// Up to `count` first readings that have not been made yet. None, once a small space has run
  /// out.
  std::vector<Probe> propose(std::size_t count, bool tilts);
  void record(Reading reading);

 private:
  Candidate new_candidate();
  const Candidate& parent();
  Candidate to_boundary(Candidate candidate);
  void start_anew_if_stuck(double merit);

  SearchSpace& space_;
  Prober& prober_;
  Draws& draws_;
  Shortlist leaders_;
  /// Many true bounds become equalities in some limit, whose points would fill the whole list of
  /// leaders. So the best point of each part of each range breeds too, and that of each size of the
  /// bound.
  std::map<std::pair<std::size_t, int>, Reading> niches_;
  std::set<std::pair<std::uint64_t, bool>> tried_;
  /// The best merit since the climb last started anew, and the readings since that rose.
  double record_ = -infinity;
  std::size_t since_record_ = 0;
  std::size_t restarts_ = 0;
  /// An equality may be trivial, as when a step size goes to 0, and the last digits of the score
  /// then lead away from any violation. A climb that roams takes all near equalities for alike, and
  /// spreads over them with long moves.
  bool roams_ = false;
};

}  // namespace genbound
