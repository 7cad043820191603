#pragma once

#include <functional>
#include <span>

#include "deep/measures/classifier.hpp"

namespace genbound::deep {

/// A network that another library runs. Logits are a row for each example. The functions are
/// called on the caller's thread, and what they throw passes through.
struct ForeignNetwork {
  WeightLayout layout;
  Weights weights;
  /// Empty if they are not known.
  Weights initial;
  /// The length of a row of logits. One logit is that of class 1 against class 0.
  int outputs = 0;
  std::vector<std::int32_t> train_labels;
  std::vector<std::int32_t> test_labels;

  std::function<void(const Weights&)> load;
  /// In evaluation mode.
  std::function<std::vector<float>(Split, std::size_t first, std::size_t count)> logits;
  /// Of training examples, without dropout, and with the batch's own statistics.
  std::function<std::vector<float>(std::size_t first, std::size_t count)> batch_logits;
  /// For each parameter, the gradient of Σ slopeᵢ·logitᵢ over the last `batch_logits`.
  std::function<std::vector<float>(const std::vector<float>& slopes)> gradient;
  /// For one input of ones, in double, with these values in place of the Weights. Empty if the
  /// network cannot run so.
  std::function<std::vector<double>(const std::vector<double>&)> logits_of_ones;

  int classes() const { return std::max(outputs, 2); }
};

/// Gives its logits the losses and the margins that genbound's own networks get.
class ForeignClassifier : public Classifier {
 public:
  /// `batch` examples are evaluated at a time. A label that has no logit is an InputError.
  ForeignClassifier(const ForeignNetwork& network, LossKind loss, std::size_t batch);

  const WeightLayout& layout() const override { return network_.layout; }
  const Weights& trained_weights() const override { return network_.weights; }
  void set_weights(const Weights& weights) override { network_.load(weights); }
  Scores evaluate(const Examples& examples) override;
  Slope slope_on(const Examples& batch, const Weights& weights) override;
  double loss_on(const Examples& batch, const Weights& weights) override;
  Quantity path_sum(const Weights& folded_weights) override;

  /// As `evaluate`, for either split.
  Scores scores_on(Split split, std::size_t first, std::size_t count) const;

 private:
  /// `slopes`, unless it is null, gets the mean loss's derivative by each logit.
  Scores scored(std::vector<float> logits, std::span<const std::int32_t> labels,
                std::vector<float>* slopes = nullptr) const;
  Scores batch_scores(const Examples& batch, const Weights& weights, std::vector<float>* slopes);

  const ForeignNetwork& network_;
  LossKind loss_;
  std::size_t batch_;
};

}  // namespace genbound::deep
