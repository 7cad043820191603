#pragma once

#include "check/verdict/results.hpp"

/// Claims with an unspecified constant. Exceeding a fitted value refutes nothing, since a larger
/// one might do. Only a need that keeps growing with the size does.
namespace genbound {

/// From each of the two sizes before the last of a series whose needs are finite, the need
/// must rise at least as this power of the size,
inline constexpr double refuting_growth = 0.5;
/// and end above this multiple of the fitted constant.
inline constexpr double refuting_multiple = 3;
/// A need can also rise for a while on its way to a limit. So a series that passes these tests is
/// taken this many times further, and has to pass them again.
inline constexpr double extension_factor = 4;

/// The largest constants that the fitting cells need.
FitResult fit_constants(std::vector<CellResult> cells);

/// Tests one more cell; empty if it cannot be run.
using TestCell = std::function<std::optional<CellResult>(const Block&)>;

/// Turns each cell that exceeds its constant into `inconclusive`, unless its series shows such
/// growth. The cells of extended series are added to the result. Each cell's score then says how
/// near its series comes to a refutation.
void judge_growth(ClaimResult& result, const TestCell& test);

}  // namespace genbound
