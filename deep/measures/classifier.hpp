#pragma once

#include "deep/learner.hpp"
#include "deep/measures/layout.hpp"
#include "deep/measures/quantity.hpp"

namespace genbound::deep {

/// All that the measures ask of a network and its training examples, whoever runs it.
class Classifier {
 public:
  /// Places among the training examples, one after another.
  using Examples = std::vector<std::int32_t>;

  /// A batch's mean loss, and its gradient for each parameter.
  struct Slope {
    double loss;
    std::vector<float> gradient;
  };

  virtual ~Classifier() = default;

  virtual const WeightLayout& layout() const = 0;
  virtual const Weights& trained_weights() const = 0;

  /// For `evaluate`, until the next call of any other function here.
  virtual void set_weights(const Weights& weights) = 0;
  /// In evaluation mode.
  virtual Scores evaluate(const Examples& examples) = 0;

  /// Both are in fp32 or better, without dropout, and batch norm uses the batch's statistics.
  virtual Slope slope_on(const Examples& batch, const Weights& weights) = 0;
  virtual double loss_on(const Examples& batch, const Weights& weights) = 0;

  /// P: the sum of the logits for an input of ones, with every parameter squared.
  virtual Quantity path_sum(const Weights& folded_weights) = 0;
};

}  // namespace genbound::deep
