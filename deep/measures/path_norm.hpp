#pragma once

#include "deep/architecture.hpp"

namespace genbound::deep {

/// P: the sum of the logits for an input of ones, with every parameter squared. The weights must be
/// `folded`. It is computed in double, since P grows or shrinks exponentially with the depth.
double path_norm(const Architecture& architecture, const Weights& weights);

}  // namespace genbound::deep
