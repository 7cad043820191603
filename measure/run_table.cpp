#include "measure/run_table.hpp"

#include <algorithm>

#include "io/error.hpp"
#include "io/text.hpp"
#include "theory/interval.hpp"

namespace genbound {
namespace {

constexpr std::size_t values_examined = 1000;

bool is_number(std::string_view text) {
  return parse_cell(text, DecimalMark::point).has_value();
}

/// Python writes None for a gap.
bool is_gap(std::string_view text) {
  return is_missing(text) || (text.size() == 4 && lower_case(text) == "none");
}

}  // namespace

std::string without_spread(std::string_view cell) {
  std::string_view text = cell;
  if (text.size() > 2 && text.starts_with('$') && text.ends_with('$')) {
    text = trim(text.substr(1, text.size() - 2));  // LaTeX
  }
  for (const std::string_view sign : {"±", "+/-", "+/−", "+-", "$\\pm$", "\\pm", "("}) {
    const std::size_t at = text.find(sign, 1);
    if (at == std::string_view::npos) continue;
    std::string_view mean = trim(text.substr(0, at));
    std::string_view spread = trim(text.substr(at + sign.size()));
    std::string_view unit;
    if (sign == "(" || mean.starts_with('(')) {  // 78.3 (0.5), or (78.3 ± 0.5)%
      const std::size_t close = spread.find(')');
      if (close == std::string_view::npos) break;
      unit = trim(spread.substr(close + 1));
      spread = trim(spread.substr(0, close));
      if (sign != "(") mean = trim(mean.substr(1));
    } else if (spread.ends_with('%') && !mean.ends_with('%')) {
      unit = "%";
    }
    if (is_number(spread) || is_missing(spread)) return fmt::format("{}{}", mean, unit);
  }
  return std::string(cell);
}

DecimalMark mark_of(const Table& table, std::size_t column) {
  DecimalMark mark = table.decimal_mark(column);
  bool matters = false;
  for (std::size_t row = 0; !matters && row < table.rows(); ++row) {
    matters = table.cell(row, column).find_first_of(".,") != std::string_view::npos;
  }
  if (!matters) return mark;
  const std::size_t rows = std::min(table.rows(), values_examined);
  for (std::size_t c = 0; mark == DecimalMark::unknown && c < table.names().size(); ++c) {
    for (std::size_t row = 0; mark == DecimalMark::unknown && row < rows; ++row) {
      mark = decimal_evidence(without_spread(table.cell(row, (column + c) % table.names().size())));
    }
  }
  return mark;
}

std::optional<double> number_at(const Table& table, std::size_t row, std::size_t column,
                                DecimalMark mark) {
  const std::string_view cell = table.cell(row, column);
  if (const auto plain = mark == DecimalMark::comma ? std::nullopt : parse_number(cell)) {
    return plain;
  }
  const std::string mean = without_spread(cell);
  if (is_gap(mean)) return undefined;
  const auto value = parse_cell(mean, mark);
  if (!value && is_number(mean)) {
    fail(
        "{}: '{}' could have a decimal or a thousands comma; add --decimal comma or --decimal "
        "point",
        table.place(row, column), cell);
  }
  return value;
}

std::string why_not_numeric(const Table& table, std::size_t column) {
  std::size_t present = 0;
  std::size_t numbers = 0;
  for (std::size_t row = 0; row < table.rows() && present < values_examined; ++row) {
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
  const DecimalMark mark = mark_of(table, column);
  NumericColumn read;
  read.values.reserve(rows.size());
  for (const std::size_t row : rows) {
    const auto value = number_at(table, row, column, mark);
    read.values.push_back(value.value_or(undefined));
    if (!value && read.text_cells++ == 0) {
      read.first_text = fmt::format("{}: '{}' is not a number", table.place(row, column),
                                    shorten(table.cell(row, column), 60));
    }
  }
  return read;
}

}  // namespace genbound
