#pragma once

#include "deep/measures/classifier.hpp"

namespace genbound::deep {

/// One of genbound's own networks, with the weights that the learner has now.
class OwnClassifier : public Classifier {
 public:
  explicit OwnClassifier(Learner& learner);

  const WeightLayout& layout() const override { return layout_; }
  const Weights& trained_weights() const override { return trained_; }
  void set_weights(const Weights& weights) override { learner_.set_weights(weights); }
  Scores evaluate(const Examples& examples) override;
  Slope slope_on(const Examples& batch, const Weights& weights) override;
  double loss_on(const Examples& batch, const Weights& weights) override;
  Quantity path_sum(const Weights& folded_weights) override;

 private:
  /// A learner with these weights, for batches of this size, whose steps move nothing.
  Learner& probe(std::size_t batch, const Weights& weights);

  Learner& learner_;
  WeightLayout layout_;
  Weights trained_;
  std::unique_ptr<Learner> probe_;
};

}  // namespace genbound::deep
