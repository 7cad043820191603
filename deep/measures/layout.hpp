#pragma once

#include "deep/architecture.hpp"
#include "io/safetensors.hpp"

namespace genbound::deep {

/// A layer, and the batch norm that alone takes its output. The layer's matrix has a row for each
/// channel; the rest are offsets in Weights.
struct NormedLayer {
  std::size_t channels, row_length;
  std::size_t filter;
  std::optional<std::size_t> bias;
  std::size_t gamma, beta, running_mean, running_variance;
  float epsilon;
};

/// What the numbers in a network's Weights are: the parameters, and then the running statistics.
struct WeightLayout {
  std::vector<TensorSpec> tensors;
  std::size_t parameter_count = 0;
  std::vector<NormedLayer> normed;
};

WeightLayout layout_of(const Architecture& architecture);

/// The filters and the dense layers' matrices: the w of the measures.
std::vector<TensorSpec> weight_matrices(const WeightLayout& layout);
/// The same, with their values.
TensorFile matrices_of(const WeightLayout& layout, const Weights& weights);

}  // namespace genbound::deep
