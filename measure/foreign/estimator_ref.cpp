#include "measure/foreign/estimator_ref.hpp"

#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "theory/moments.hpp"

namespace genbound {
namespace {

/// Means over the rows.
struct PredictionLosses {
  double cross_entropy = 0;
  double squared = 0;
  double error_rate = 0;

  double of_kind(EstimatorLoss loss) const {
    return loss == EstimatorLoss::cross_entropy ? cross_entropy
           : loss == EstimatorLoss::squared     ? squared
                                                : error_rate;
  }
};

/// Classes that tie for the largest probability share the guess.
PredictionLosses losses_of_row(std::span<const double> chances, std::size_t label) {
  const double largest = *std::max_element(chances.begin(), chances.end());
  const auto ties = static_cast<double>(std::count(chances.begin(), chances.end(), largest));
  PredictionLosses losses{.cross_entropy = -std::log(std::min(chances[label], 1.0)),
                          .error_rate = chances[label] == largest ? 1 - 1 / ties : 1};
  for (std::size_t k = 0; k < chances.size(); ++k)
    losses.squared += std::pow(chances[k] - (k == label ? 1 : 0), 2);
  return losses;
}

/// `predicted(row)` gives a row's losses.
template <class Predicted>
PredictionLosses mean_losses(std::size_t rows, const Predicted& predicted) {
  PredictionLosses sum;
  for (std::size_t row = 0; row < rows; ++row) {
    const PredictionLosses one = predicted(row);
    sum = {sum.cross_entropy + one.cross_entropy, sum.squared + one.squared,
           sum.error_rate + one.error_rate};
  }
  const auto count = static_cast<double>(rows);
  return {sum.cross_entropy / count, sum.squared / count, sum.error_rate / count};
}

PredictionLosses blank_losses(const TrainingLabels& real, const std::vector<double>& labels) {
  if (real.classes > 0)
    return losses_of_row(std::vector(real.classes, 1 / static_cast<double>(real.classes)), 0);
  const double mean = Moments::of(real.values).mean;
  return mean_losses(labels.size(), [&](std::size_t row) {
    return PredictionLosses{.squared = std::pow(labels[row] - mean, 2)};
  });
}

void require_probabilities(std::span<const double> chances, std::size_t row) {
  const double sum = std::accumulate(chances.begin(), chances.end(), 0.0);
  const double least = *std::min_element(chances.begin(), chances.end());
  if (least >= 0 && std::abs(sum - 1) < 1e-3) return;
  fail("the estimator's probabilities for row {} are none: their sum is {}, and the least is {}",
       row, brief(sum), brief(least));
}

PredictionLosses fitted_losses(const ForeignEstimator& estimator, std::size_t classes,
                               const std::vector<double>& labels) {
  const std::vector<double> predictions = estimator.fit_and_predict(labels);
  const std::size_t width = estimator.gives_probabilities ? classes : 1;
  if (predictions.size() != labels.size() * width) {
    fail("the estimator predicts {} for {}, and not {} for each",
         counted(predictions.size(), "number"), counted(labels.size(), "row"), width);
  }
  return mean_losses(labels.size(), [&](std::size_t row) {
    const auto prediction = std::span(predictions).subspan(row * width, width);
    for (const double value : prediction) {
      if (!std::isfinite(value)) fail("the estimator predicts {} for row {}", value, row);
    }
    if (estimator.gives_probabilities) {
      require_probabilities(prediction, row);
      return losses_of_row(prediction, static_cast<std::size_t>(labels[row]));
    }
    return PredictionLosses{.squared = std::pow(prediction[0] - labels[row], 2),
                            .error_rate = prediction[0] == labels[row] ? 0.0 : 1.0};
  });
}

EstimatorLoss loss_for(const TrainingLabels& real, const ForeignEstimator& estimator,
                       std::optional<EstimatorLoss> asked) {
  if (estimator.gives_probabilities) return asked.value_or(EstimatorLoss::cross_entropy);
  const bool regresses = real.classes == 0;
  const EstimatorLoss only = regresses ? EstimatorLoss::squared : EstimatorLoss::error_rate;
  if (asked.value_or(only) != only) {
    fail("--loss can only be '{}' for {}", regresses ? "mse" : "error-rate",
         regresses ? "a regressor" : "a classifier that gives no probabilities");
  }
  return only;
}

}  // namespace

EstimatorRef ref_from_estimator(const TrainingLabels& real, const ForeignEstimator& estimator,
                                std::optional<EstimatorLoss> loss, const NoiseRuns& runs) {
  EstimatorRef result{.loss = loss_for(real, estimator, loss)};
  std::vector<FitOutcome> by_squares;
  const auto fit = [&](const std::vector<double>& labels, std::size_t /*run*/) {
    const PredictionLosses before = blank_losses(real, labels);
    const PredictionLosses after = fitted_losses(estimator, real.classes, labels);
    if (result.loss == EstimatorLoss::cross_entropy && std::isinf(after.cross_entropy)) {
      if (loss) {
        fail(
            "the estimator gives a row's own label a probability of 0, so the cross-entropy is "
            "infinite; choose another --loss");
      }
      result = {.loss = EstimatorLoss::squared, .fell_back = true};
    }
    const double accuracy = real.classes > 0 ? 1 - after.error_rate : undefined;
    by_squares.push_back({.loss = {before.squared, after.squared}, .accuracy = accuracy});
    return FitOutcome{.loss = {before.of_kind(result.loss), after.of_kind(result.loss)},
                      .accuracy = accuracy};
  };
  result.learner = ref_from_learner(real, fit, runs);
  if (result.fell_back) result.learner = ref_from_fits(by_squares);
  return result;
}

}  // namespace genbound
