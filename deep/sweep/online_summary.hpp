#pragma once

#include "deep/sweep/plan.hpp"
#include "deep/sweep/run.hpp"
#include "theory/moments.hpp"

namespace genbound::deep {

/// One step of a cell's runs. The first step has no G and no bound.
struct CellStep {
  std::size_t images;
  Moments test_accuracy;
  Moments g_zero_one = {};
  Moments g_loss = {};
  double bound = undefined;
};

/// The online runs that differ in the seed alone. Moments are of the finite values of those done.
struct OnlineCell {
  std::vector<std::size_t> members;
  std::size_t seeds_done;
  std::size_t micro_batch;
  std::size_t parts;
  /// Empty if the paper has no row for it.
  Parameters paper;
  Moments first_test_accuracy;
  Moments test_accuracy;
  Moments g_zero_one_max;
  Moments g_loss_max;
  Moments g_zero_one_overall;
  Moments steps_above_bound;
  std::vector<CellStep> steps;
};

/// Those with a run that is done. `runs` are in the order of the plan's configurations.
std::vector<OnlineCell> online_cells(const Plan& plan, const std::vector<SweepRun>& runs);

}  // namespace genbound::deep
