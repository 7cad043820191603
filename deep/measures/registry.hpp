#pragma once

#include "deep/measures/ingredients.hpp"

namespace genbound::deep {

/// Gives one measure, or several that share their work: the same names for every network.
using Baseline = std::vector<Measure>(const Ingredients& of);

/// In the order of a result's fields.
const std::vector<Baseline*>& registered_baselines();

}  // namespace genbound::deep
