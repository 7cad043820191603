#pragma once

#include <string>
#include <vector>

#include "io/json.hpp"

/// A result of `correlate` in plain text, for the terminal and the page alike.
namespace genbound {

/// By falling |Kendall|, undefined ones last.
std::vector<std::string> measures_by_strength(const Json& result);

std::string correlation_summary(const Json& result);
/// Aligned for a terminal.
std::string correlation_table(const Json& result);
/// How the intervals were made, why scores are undefined, and which columns were passed over.
std::vector<std::string> correlation_notes(const Json& result);

}  // namespace genbound
