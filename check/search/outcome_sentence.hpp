#pragma once

#include "check/search/falsify.hpp"

/// What a search found, in words.
namespace genbound {

std::string describe(const Falsification& result);
/// Empty if there was no search for a setting that is not vacuous.
std::string describe_vacuity(const Falsification& result);

}  // namespace genbound
