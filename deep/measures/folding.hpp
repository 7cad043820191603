#pragma once

#include "deep/measures/layout.hpp"

namespace genbound::deep {

/// The same function, in evaluation mode, with each batch norm's scale moved into its filter. The
/// batch norm is left adding its shift, β, and nothing else; a convolution's own bias becomes 0.
Weights folded(const WeightLayout& layout, Weights weights);

}  // namespace genbound::deep
