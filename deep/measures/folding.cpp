#include "deep/measures/folding.hpp"

#include <cmath>
#include <span>
#include <utility>

namespace genbound::deep {

Weights folded(const WeightLayout& layout, Weights weights) {
  for (const NormedLayer& layer : layout.normed) {
    const std::size_t row = layer.row_length;
    for (std::size_t c = 0; c < layer.channels; ++c) {
      const double variance = std::exchange(weights[layer.running_variance + c], 1 - layer.epsilon);
      const double mean = std::exchange(weights[layer.running_mean + c], 0.0F);
      const double gamma = std::exchange(weights[layer.gamma + c], 1.0F);
      const double bias = layer.bias ? std::exchange(weights[*layer.bias + c], 0.0F) : 0;
      const double scale = gamma / std::sqrt(variance + layer.epsilon);
      float& shift = weights[layer.beta + c];
      shift = static_cast<float>(shift + scale * (bias - mean));
      for (float& w : std::span(weights).subspan(layer.filter + c * row, row))
        w = static_cast<float>(scale * w);
    }
  }
  return weights;
}

}  // namespace genbound::deep
