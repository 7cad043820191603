#pragma once

#include "io/json.hpp"
#include "reports/figure.hpp"

namespace genbound {

/// A measure's name in the paper's words; a baseline keeps that of its column.
std::string measure_label(const std::string& measure);

/// The REF paper's Figure 1 for each group, beside the same for the plain training loss.
std::vector<Figure> sweep_figures(const Json& result);

}  // namespace genbound
