#pragma once

#include "io/json.hpp"
#include "reports/figure.hpp"

namespace genbound {

/// `curves` is [{steps, losses}], the first on the real labels. A null loss is left out.
Panel curves_panel(const Json& curves, std::string title, std::string time_unit);

/// The figures of those panels that have anything to show.
std::vector<Figure> fitting_figures(std::vector<Panel> panels);

}  // namespace genbound
