#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/json.hpp"

namespace genbound {

/// Writes a result folder's tables, figures and report.html from its result.json alone.
/// Returns why figures are missing, or an empty string.
std::string write_report(const std::filesystem::path& folder);

/// The names of the tables that it would write for this result.
std::vector<std::string> tables_of(const Json& result);

}  // namespace genbound
