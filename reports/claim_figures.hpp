#pragma once

#include <optional>

#include "io/json.hpp"
#include "reports/figure.hpp"

namespace genbound {

/// A field of the object, with its `_interval`.
PlotPoint point_of(double x, const Json& object, const std::string& key);

/// A claim's two sides against its swept parameter, and for a fitted constant, the need for it.
/// The figures' names start with `stem`.
std::vector<Figure> claim_figures(const Json& claim, const std::string& stem);

/// The two sides along a counterexample's `profile`, shaded where the claim fails. Empty if the
/// profile has no number to draw.
std::optional<Figure> profile_figure(const Json& profile, const std::string& stem);

}  // namespace genbound
