#pragma once

#include <filesystem>
#include <string>

namespace genbound {

/// Writes a result folder's tables, figures and report.html from its result.json alone.
/// Returns why figures are missing, or an empty string.
std::string write_report(const std::filesystem::path& folder);

}  // namespace genbound
