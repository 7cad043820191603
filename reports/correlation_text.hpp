#pragma once

#include <string>
#include <vector>

#include "io/json.hpp"

/// A result of `correlate` in plain text, for the terminal and the page alike.
namespace genbound {

struct Heading {
  std::string name;
  std::string key;
};

/// The scores that this result has.
std::vector<Heading> headings(const Json& result);
std::string decimals(const Json& score);
/// Empty if the score has none.
std::string interval_of(const Json& scores, const std::string& key);

/// By falling |Kendall|, undefined ones last.
std::vector<std::string> measures_by_strength(const Json& result);

std::string correlation_summary(const Json& result);
/// Aligned for a terminal.
std::string correlation_table(const Json& result);
/// How the intervals were made, why scores are undefined, and which columns were passed over.
std::vector<std::string> correlation_notes(const Json& result);

}  // namespace genbound
