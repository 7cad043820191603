#pragma once

#include "base/progress.hpp"
#include "deep/measures/classifier.hpp"
#include "deep/measures/names.hpp"

namespace genbound::deep {

struct LayerMeasures;

struct MeasureInputs {
  /// The network's first so many training images, with the labels that it holds.
  std::size_t train_size;
  /// Null if they are not known.
  const Weights* initial;
  /// The mean training loss of each epoch; empty if it is not known.
  std::vector<double> epoch_losses;
  int batch;
  std::uint64_t seed;
  /// The network's scores on those images, if the caller has them: it saves one pass.
  const Scores* scores = nullptr;
  /// Of the searches for σ, which take nearly all the time.
  ProgressSink progress = {};
  /// Of the matrices as they are stored, if the caller has them: it saves finding their spectra.
  const std::vector<LayerMeasures>* layers = nullptr;
};

/// The named baselines. The network holds its trained weights, and has them again on return.
std::vector<Measure> baseline_measures(Classifier& network, const MeasureInputs& inputs,
                                       const std::vector<std::string>& names = all_measure_names());
/// The same, for the learner's weights.
std::vector<Measure> baseline_measures(Learner& learner, const MeasureInputs& inputs,
                                       const std::vector<std::string>& names = all_measure_names());

}  // namespace genbound::deep
