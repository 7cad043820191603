#pragma once

#include "io/json.hpp"
#include "reports/figure.hpp"

/// What a claim's `track` adds to its report. Both are empty for a claim without one.
namespace genbound {

/// The target against each measure; for a slope, all of them along each series.
std::vector<Figure> tracking_figures(const Json& claim, const std::string& stem);
/// How often each measure orders two settings as the target does.
std::string tracking_table(const Json& claim);

}  // namespace genbound
