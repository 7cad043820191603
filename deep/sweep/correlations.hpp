#pragma once

#include "deep/sweep/groups.hpp"
#include "measure/scoring/scoring.hpp"

namespace genbound::deep {

/// One line of a sweep's table of correlations.
struct Correlation {
  std::string group;
  /// Whether the runs under `least_accuracy` are left out.
  bool accurate_only;
  std::string target;
  std::string measure;
  /// The partial correlation is given the training loss.
  MeasureScores scores = {};
  std::optional<Value> paper_pearson = {};
};

/// One for each group, subset of its runs, target and measure.
std::vector<Correlation> correlations_of(const Design& design,
                                         const std::vector<GroupSummary>& groups,
                                         const std::vector<SweepRun>& runs);

}  // namespace genbound::deep
