#include "deep/measures/ingredients.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "deep/measures/folding.hpp"

namespace genbound::deep {
namespace {

bool all_finite(const std::vector<float>& values) {
  return std::all_of(values.begin(), values.end(), [](float x) { return std::isfinite(x); });
}

/// γ, the ⌊m/10⌋-th smallest margin.
Quantity margin_of(std::vector<float> margins) {
  if (margins.size() < 10) return Quantity::unknown("the margin needs 10 training images or more");
  if (!all_finite(margins)) return Quantity::unknown("the logits are not all finite");
  const auto tenth = margins.begin() + static_cast<std::ptrdiff_t>(margins.size() / 10 - 1);
  std::nth_element(margins.begin(), tenth, margins.end());
  if (*tenth > 0) return {*tenth};
  return Quantity::unknown(fmt::format(
      "the margin, {}, is not positive: the training accuracy is not above 90%", brief(*tenth)));
}

Quantity squared_norm_of(const Ingredients& of) {
  return {of.sum_over_weights([&](std::size_t j) { return square(of.w[j]); })};
}

Quantity squared_distance_of(const Ingredients& of) {
  if (of.w0.empty()) return Quantity::unknown("the initial weights are not known");
  return {of.sum_over_weights([&](std::size_t j) { return square(double{of.w[j]} - of.w0[j]); })};
}

}  // namespace

Quantity Ingredients::from_weights(const std::function<Quantity()>& compute) const {
  return w_is_finite ? compute()
                     : Quantity::unknown("the weights are not all finite after folding");
}

Measure Ingredients::scaled(std::string name, const Quantity& v) const {
  return {std::move(name), std::sqrt(v.value / m), v.reason};
}

Ingredients ingredients_of(Classifier& network, const MeasureInputs& inputs) {
  const WeightLayout& layout = network.layout();
  Ingredients of{.network = network,
                 .inputs = inputs,
                 .m = static_cast<double>(inputs.train_size),
                 .w = folded(layout, network.trained_weights()),
                 .w0 = inputs.initial != nullptr ? folded(layout, *inputs.initial) : Weights(),
                 .matrices = weight_matrices(layout)};
  of.w_is_finite = all_finite(of.w);
  if (of.w_is_finite) {
    of.scores = inputs.scores != nullptr ? *inputs.scores
                                         : network.evaluate(first_examples(inputs.train_size));
  }
  of.squared_norm = of.from_weights([&] { return squared_norm_of(of); });
  of.squared_distance = of.from_weights([&] { return squared_distance_of(of); });
  of.margin = of.from_weights([&] { return margin_of(of.scores.margins); });
  return of;
}

}  // namespace genbound::deep
