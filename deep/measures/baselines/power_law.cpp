#include "deep/measures/ingredients.hpp"
#include "deep/measures/layers.hpp"

namespace genbound::deep {

/// Of the weights as they are stored, and not folded, so that a file alone gives the same number.
std::vector<Measure> power_law_measures(const Ingredients& of) {
  const Quantity alpha = of.from_weights([&] {
    if (of.inputs.layers != nullptr) return mean_exponent(*of.inputs.layers);
    return mean_exponent(layers_of(matrices_of(of.network.layout(), of.network.trained_weights())));
  });
  return {{"power_law_alpha", alpha.value, alpha.reason}};
}

}  // namespace genbound::deep
