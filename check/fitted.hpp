#pragma once

#include "check/results.hpp"

/// Claims with an unspecified constant. Exceeding a fitted value refutes nothing, since a larger
/// one might do. Only a need that keeps growing with the size does.
namespace genbound {

/// From each of the two sizes before the last of a series, the need must rise at least as this
/// power of the size,
inline constexpr double refuting_growth = 0.5;
/// and end above this multiple of the fitted constant.
inline constexpr double refuting_multiple = 3;

/// The largest constants that the fitting cells need.
FitResult fit_constants(std::vector<CellResult> cells);

/// Turns each cell that exceeds its constant into `inconclusive`, unless its series shows such
/// growth. Sets each cell's score to say how near its series comes to that.
void judge_growth(ClaimResult& result);

}  // namespace genbound
