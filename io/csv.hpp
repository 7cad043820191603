#pragma once

#include <string>
#include <vector>

namespace genbound {

/// The text in quotes, with its own doubled.
std::string quoted_cell(std::string text);

/// Rows as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string to_csv(const std::vector<std::vector<std::string>>& rows);

}  // namespace genbound
