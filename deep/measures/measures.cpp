#include "deep/measures/measures.hpp"

#include "deep/measures/registry.hpp"

namespace genbound::deep {
namespace {

Measure finite_or_explained(Measure measure) {
  if (!measure.reason.empty() || std::isfinite(measure.value)) return measure;
  return {measure.name, NAN, "its formula has no finite real value for these weights"};
}

}  // namespace

std::vector<Measure> baseline_measures(Learner& learner, const MeasureInputs& inputs) {
  const Weights trained = learner.weights();
  const Ingredients ingredients = ingredients_of(learner, inputs);
  std::vector<Measure> measures;
  for (Baseline* baseline : registered_baselines()) {
    for (const Measure& measure : baseline(ingredients)) {
      measures.push_back(finite_or_explained(measure));
    }
    learner.set_weights(trained);
  }
  return measures;
}

}  // namespace genbound::deep
