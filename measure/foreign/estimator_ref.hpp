#pragma once

#include <optional>

#include "measure/foreign/learner_ref.hpp"

namespace genbound {

/// A learner that has no state before it is fitted, and is known by its predictions alone.
struct ForeignEstimator {
  /// Whether a prediction is a probability for each class. Otherwise it is a class, or a value.
  bool gives_probabilities = false;
  /// Fits afresh to these labels, and predicts the same rows, one after another.
  std::function<std::vector<double>(const std::vector<double>& labels)> fit_and_predict;
};

enum class EstimatorLoss { cross_entropy, squared, error_rate };

struct EstimatorRef {
  LearnerRef learner;
  EstimatorLoss loss;
  /// Whether the squared error stands in for a cross-entropy that is infinite.
  bool fell_back = false;
};

/// The initial loss is that of knowing nothing, as for a table's linear models: of equal
/// probabilities, or of the real labels' mean. By default the loss is the cross-entropy of
/// probabilities, the error rate of classes, and the squared error of values.
EstimatorRef ref_from_estimator(const TrainingLabels& real, const ForeignEstimator& estimator,
                                std::optional<EstimatorLoss> loss, const NoiseRuns& runs);

}  // namespace genbound
