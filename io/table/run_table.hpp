#pragma once

#include "io/table/table.hpp"

/// Reading a table of runs, as a sweep writes it or a paper prints it.
namespace genbound {

using RowNumbers = std::vector<std::size_t>;

/// NaN for a gap, and empty for text.
std::optional<double> number_at(const Table& table, std::size_t row, std::size_t column);

/// Why the column is no measure ("text" or "empty"); empty if most of its values are numbers.
std::string why_not_numeric(const Table& table, std::size_t column);

struct NumericColumn {
  /// One for each of the rows; NaN where the cell is missing or is text.
  std::vector<double> values;
  std::size_t text_cells = 0;
  /// Says where the first of them is, and what it holds.
  std::string first_text;

  std::string text_note() const;
};
NumericColumn read_column(const Table& table, std::size_t column, const RowNumbers& rows);

}  // namespace genbound
