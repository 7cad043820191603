#include "deep/measures/layout.hpp"

namespace genbound::deep {

WeightLayout layout_of(const Architecture& architecture) {
  WeightLayout layout{architecture.tensors, architecture.parameter_count};
  for (const ConvLayer& layer : architecture.convolutions()) {
    const auto row = static_cast<std::size_t>(layer.in_channels) * layer.kernel * layer.kernel;
    layout.normed.push_back({static_cast<std::size_t>(layer.out_channels), row, layer.filter,
                             layer.bias, layer.gamma, layer.beta, layer.running_mean,
                             layer.running_variance, norm_epsilon});
  }
  return layout;
}

std::vector<TensorSpec> weight_matrices(const WeightLayout& layout) {
  std::vector<TensorSpec> matrices;
  for (const TensorSpec& tensor : layout.tensors) {
    if (tensor.role == TensorSpec::Role::filter || tensor.role == TensorSpec::Role::weight)
      matrices.push_back(tensor);
  }
  return matrices;
}

TensorFile matrices_of(const WeightLayout& layout, const Weights& weights) {
  TensorFile file;
  for (const TensorSpec& matrix : weight_matrices(layout)) {
    const float* first = &weights[matrix.offset];
    file.tensors.push_back({matrix.name, matrix.shape, {first, first + matrix.size()}});
  }
  return file;
}

}  // namespace genbound::deep
