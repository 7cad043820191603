#include "io/table/run_table.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "theory/interval.hpp"

namespace genbound {
namespace {

bool is_number(std::string_view text) {
  return parse_cell(text, DecimalMark::point).has_value();
}

/// Python writes None for a gap.
bool is_gap(std::string_view text) {
  return is_missing(text) || (text.size() == 4 && lower_case(text) == "none");
}

}  // namespace

std::optional<double> number_at(const Table& table, std::size_t row, std::size_t column) {
  const DecimalMark mark = table.decimal_mark(column);
  const std::string_view cell = table.cell(row, column);
  if (const auto plain = is_point_decimal(mark) ? parse_number(cell) : std::nullopt) {
    return plain;
  }
  const std::string mean = without_spread(cell);
  if (is_gap(mean)) return undefined;
  const auto value = parse_cell(mean, mark);
  if (!value && is_number(mean)) table.refuse_as_ambiguous(row, column);
  return value;
}

std::string why_not_numeric(const Table& table, std::size_t column) {
  if (table.holds_lists(column)) return "text";
  std::size_t present = 0;
  std::size_t numbers = 0;
  for (std::size_t row = 0; row < table.rows() && present < rows_examined; ++row) {
    const std::string mean = without_spread(table.cell(row, column));
    if (is_gap(mean)) continue;
    ++present;
    if (is_number(mean)) ++numbers;
  }
  return present == 0 ? "empty" : 2 * numbers > present ? "" : "text";
}

std::string NumericColumn::text_note() const {
  return fmt::format("{}; {} taken as missing", first_text, counted(text_cells, "such cell"));
}

NumericColumn read_column(const Table& table, std::size_t column, const RowNumbers& rows) {
  NumericColumn read;
  read.values.reserve(rows.size());
  for (const std::size_t row : rows) {
    const auto value = number_at(table, row, column);
    read.values.push_back(value.value_or(undefined));
    if (!value && read.text_cells++ == 0) {
      read.first_text = fmt::format("{}: '{}' is not a number", table.place(row, column),
                                    shorten(table.cell(row, column), 60));
    }
  }
  return read;
}

}  // namespace genbound
