#pragma once

#include "deep/architecture.hpp"

namespace genbound::deep {

/// ‖W‖₂², the largest squared singular value of the tensor as a matrix of outputs × the rest.
double squared_spectral_norm(const TensorSpec& tensor, const Weights& weights);

}  // namespace genbound::deep
