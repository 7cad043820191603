#include "io/csv.hpp"

#include <fmt/format.h>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace genbound {
namespace {

std::string csv_cell(std::string text) {
  // A spreadsheet may trim a cell before it looks for a formula.
  const bool runs = trim(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
  if (runs && !parse_number(text)) text = fmt::format("'{}", text);
  if (text.find_first_of(",;\"\r\n\t") == std::string::npos) return text;
  return quoted_cell(std::move(text));
}

}  // namespace

std::string quoted_cell(std::string text) {
  return '"' + replace_all(std::move(text), "\"", "\"\"") + '"';
}

std::string to_csv(const std::vector<std::vector<std::string>>& rows) {
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c)
      text.append(c > 0 ? "," : "").append(csv_cell(row[c]));
    text += '\n';
  }
  return text;
}

}  // namespace genbound
