#include "deep/measures/own_classifier.hpp"

#include <utility>

#include "deep/measures/path_norm.hpp"

namespace genbound::deep {

OwnClassifier::OwnClassifier(Learner& learner)
    : learner_(learner), layout_(layout_of(learner.architecture())), trained_(learner.weights()) {}

Scores OwnClassifier::evaluate(const Examples& examples) {
  return learner_.evaluate(Split::train, examples);
}

Classifier::Slope OwnClassifier::slope_on(const Examples& batch, const Weights& weights) {
  Learner& learner = probe(batch.size(), weights);
  const double loss = learner.train_epoch(batch, 0).loss();
  return {loss, learner.gradients()};
}

double OwnClassifier::loss_on(const Examples& batch, const Weights& weights) {
  return probe(batch.size(), weights).evaluate(Split::train, batch, Statistics::batch).loss();
}

Quantity OwnClassifier::path_sum(const Weights& folded_weights) {
  return {path_norm(learner_.architecture(), folded_weights)};
}

Learner& OwnClassifier::probe(std::size_t batch, const Weights& weights) {
  if (!probe_ || std::cmp_not_equal(probe_->recipe().batch, batch)) {
    // At a rate of 0 a step only finds the gradient. Most of a small change in the weights would
    // be lost in bf16's rounding.
    probe_ = learner_.with_recipe({.batch = static_cast<int>(batch),
                                   .lr = 0,
                                   .loss = learner_.recipe().loss,
                                   .augment = false,
                                   .shuffle = false,
                                   .precision = "fp32"});
  }
  probe_->set_weights(weights);
  return *probe_;
}

}  // namespace genbound::deep
