#pragma once

#include "deep/architecture.hpp"

namespace genbound::deep {

/// The same function, in evaluation mode, with each batch norm's scale moved into its filter. The
/// batch norm is left adding its shift, β, and nothing else; a convolution's own bias becomes 0.
Weights folded(const Architecture& architecture, Weights weights);

/// The filters and the dense layers' matrices: the w of the measures.
std::vector<TensorSpec> weight_matrices(const Architecture& architecture);

}  // namespace genbound::deep
