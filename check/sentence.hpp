#pragma once

#include "check/falsify.hpp"

/// What was found, in words. These sentences carry the cautions that a bare verdict lacks.
namespace genbound {

/// "n=64, eta=0.0625": the keys that the grid sets.
std::string describe_setting(const CellResult& cell);
/// "1.99 against 0.64"
std::string describe_sides(const Finding& finding);

std::string describe(const ClaimResult& result);
/// Empty if the claim has no ablation.
std::string describe_ablation(const ClaimResult& result);
std::string describe(const Falsification& result);
/// Empty if there was no search for a setting that is not vacuous.
std::string describe_vacuity(const Falsification& result);

}  // namespace genbound
