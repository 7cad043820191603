#pragma once

#include "deep/record.hpp"

namespace genbound::deep {

/// A configuration of a REF sweep whose trainings have all ended. What it lacks is NaN.
struct RefRun {
  bool diverged;
  bool noise_memorised;
  double train_loss;
  double noise_loss;
  double test_accuracy;
  double accuracy_gap;
  /// Those that `ref_measure_names` lists.
  std::vector<Measure> ref_measures;
  std::vector<Measure> baselines;
  /// All that `deep train` would give, to be written out.
  TrainingRecord record;

  /// A REF measure or a baseline.
  double measure(std::string_view name) const;
};

/// REF, the training loss that it is to beat, and REF's variants.
const std::vector<std::string>& ref_measure_names();

/// `histories` are as for `ref_of`.
RefRun ref_run_of(const Configuration& configuration, const std::vector<History>& histories);

}  // namespace genbound::deep
