#pragma once

#include "check/verdict/statistic.hpp"

namespace genbound {

/// How hard one attempt at an exact sum tries.
struct Effort {
  long bits = Precision::least;
  /// Outcomes may be left out, if all together they are less likely than 2^−cutoff.
  double cutoff = 48;
};

struct SumReport {
  double work = 0;
  /// What was left out may matter more than rounding does.
  bool wants_outcomes = false;
};

/// Encloses the statistics' means by a sum over the outcomes of their simulation. What the outcomes
/// left out can add is inside each enclosure. Returns nothing, and changes nothing, if the
/// simulation has no such list, or it would take more than `work_limit`.
std::optional<SumReport> sum_exactly(const Scope& scope, std::span<Statistic* const> statistics,
                                     Effort effort, double work_limit);

}  // namespace genbound
