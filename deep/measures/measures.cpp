#include "deep/measures/measures.hpp"

#include <algorithm>

#include "deep/measures/own_classifier.hpp"
#include "deep/measures/registry.hpp"

namespace genbound::deep {
namespace {

Measure finite_or_explained(Measure measure) {
  if (!measure.reason.empty() || std::isfinite(measure.value)) return measure;
  return {measure.name, NAN, "its formula has no finite real value for these weights"};
}

}  // namespace

std::vector<Measure> baseline_measures(Classifier& network, const MeasureInputs& inputs,
                                       const std::vector<std::string>& names) {
  if (names.empty()) return {};
  const Ingredients ingredients = ingredients_of(network, inputs);
  std::vector<Measure> measures;
  for (const auto& [compute, gives] : registered_baselines()) {
    if (std::find_first_of(gives.begin(), gives.end(), names.begin(), names.end()) == gives.end())
      continue;
    for (const Measure& measure : compute(ingredients)) {
      measures.push_back(finite_or_explained(measure));
    }
    network.set_weights(network.trained_weights());
  }
  return picked_from(measures, names);
}

std::vector<Measure> baseline_measures(Learner& learner, const MeasureInputs& inputs,
                                       const std::vector<std::string>& names) {
  if (names.empty()) return {};
  OwnClassifier network(learner);
  return baseline_measures(network, inputs, names);
}

}  // namespace genbound::deep
