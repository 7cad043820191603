#include "deep/measures/folding.hpp"

#include <cmath>
#include <span>
#include <utility>

#include "deep/operations.hpp"

namespace genbound::deep {

Weights folded(const Architecture& architecture, Weights weights) {
  for (const ConvLayer& layer : architecture.convolutions()) {
    const auto row = static_cast<std::size_t>(layer.in_channels) * layer.kernel * layer.kernel;
    for (int c = 0; c < layer.out_channels; ++c) {
      const double variance = std::exchange(weights[layer.running_variance + c], 1 - norm_epsilon);
      const double mean = std::exchange(weights[layer.running_mean + c], 0.0F);
      const double gamma = std::exchange(weights[layer.gamma + c], 1.0F);
      const double bias = layer.bias ? std::exchange(weights[*layer.bias + c], 0.0F) : 0;
      const double scale = gamma / std::sqrt(variance + norm_epsilon);
      float& shift = weights[layer.beta + c];
      shift = static_cast<float>(shift + scale * (bias - mean));
      for (float& w : std::span(weights).subspan(layer.filter + c * row, row))
        w = static_cast<float>(scale * w);
    }
  }
  return weights;
}

std::vector<TensorSpec> weight_matrices(const Architecture& architecture) {
  std::vector<TensorSpec> matrices;
  for (const TensorSpec& tensor : architecture.tensors) {
    if (tensor.role == TensorSpec::Role::filter || tensor.role == TensorSpec::Role::weight)
      matrices.push_back(tensor);
  }
  return matrices;
}

}  // namespace genbound::deep
