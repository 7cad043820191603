#include "measure/run_table.hpp"

#include <algorithm>
#include <map>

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

/// The table cannot see the decimal mark of a cell that has a spread.
DecimalMark mark_of(const Table& table, std::size_t column) {
  DecimalMark mark = table.decimal_mark(column);
  const std::size_t rows = std::min(table.rows(), values_examined);
  for (std::size_t c = 0; mark == DecimalMark::unknown && c < table.names().size(); ++c) {
    for (std::size_t row = 0; mark == DecimalMark::unknown && row < rows; ++row) {
      mark = decimal_evidence(without_spread(table.cell(row, (column + c) % table.names().size())));
    }
  }
  return mark;
}

/// NaN for a gap, and empty for text.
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

/// A program's 0.30000000000000004 is a person's 0.3, but whole numbers such as seeds are exact.
bool same_number(double a, double b) {
  const bool whole = a == std::floor(a) && b == std::floor(b);
  return a == b || (!whole && std::abs(a - b) < 1e-14 * std::abs(b));
}

struct Condition {
  std::size_t column;
  std::string relation;
  std::string value;
  std::optional<double> number;
  DecimalMark mark;

  bool holds(const Table& table, std::size_t row) const {
    const bool wants_equal = relation == "=";
    if (!number) {
      const std::string_view cell = table.cell(row, column);
      return wants_equal == (lower_case(cell) == lower_case(replace_all(value, "\"", "\"\"")) ||
                             (is_missing(cell) && is_missing(value)));
    }
    const double cell = number_at(table, row, column, mark).value_or(undefined);
    if (same_number(cell, *number)) return relation != "!=" && relation.ends_with('=');
    return relation[0] == '<' ? cell < *number : relation[0] == '>' ? cell > *number : !wants_equal;
  }
};

Condition parse_condition(const Table& table, const std::string& text) {
  // A column's name may hold these signs too.
  std::vector<std::size_t> signs;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '=' || text[at] == '<' || text[at] == '>' || text.compare(at, 2, "!=") == 0) {
      signs.push_back(at);
    }
  }
  if (signs.empty()) fail("--where is '{}', but must be COLUMN=VALUE, or use != < <= > >=", text);
  const auto named = std::find_if(signs.begin(), signs.end(),
                                  [&](std::size_t at) { return table.find(text.substr(0, at)); });
  const std::size_t at = named != signs.end() ? *named : signs[0];
  const std::size_t length = text.compare(at + 1, 1, "=") == 0 ? 2 : 1;
  Condition condition{.column = table.column(text.substr(0, at)),
                      .relation = text[at] == '=' ? "=" : text.substr(at, length),
                      .value = std::string(trim(std::string_view(text).substr(at + length)))};
  condition.mark = mark_of(table, condition.column);
  const std::string mean = without_spread(condition.value);
  condition.number = parse_number(mean);
  if (!condition.number) condition.number = parse_cell(mean, condition.mark);
  if (!condition.number && text[at] != '=' && text[at] != '!') {
    fail("--where {}: '{}' is not a number", text, condition.value);
  }
  return condition;
}

std::string values_in(const Table& table, std::size_t column, const RowNumbers& rows) {
  constexpr std::size_t most_shown = 12;
  std::vector<std::string> values;
  for (const std::size_t row : rows) {
    const std::string value = fmt::format("'{}'", shorten(table.cell(row, column), 30));
    if (std::count(values.begin(), values.end(), value) > 0) continue;
    if (values.size() == most_shown) return join(values, ", ") + ", …";
    values.push_back(value);
  }
  return join(values, ", ");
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

RowNumbers select_rows(const Table& table, const std::vector<std::string>& conditions,
                       std::vector<std::string>* notes) {
  // A row must meet one condition of each list.
  std::vector<std::vector<Condition>> lists;
  std::vector<std::string> labels;
  std::map<std::size_t, std::size_t> equalities;
  for (const std::string& text : conditions) {
    const Condition condition = parse_condition(table, text);
    const std::size_t list =
        condition.relation == "="
            ? equalities.try_emplace(condition.column, lists.size()).first->second
            : lists.size();
    lists.resize(std::max(lists.size(), list + 1));
    labels.resize(lists.size());
    lists[list].push_back(condition);
    labels[list] += fmt::format("{}{}", labels[list].empty() ? "" : " or ", text);
  }
  RowNumbers rows(table.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = row;
  for (std::size_t list = 0; list < lists.size(); ++list) {
    const Condition& first = lists[list][0];
    if (notes != nullptr && first.number && why_not_numeric(table, first.column).empty()) {
      const NumericColumn read = read_column(table, first.column, rows);
      if (read.text_cells > 0) notes->push_back(read.text_note());
    }
    RowNumbers kept;
    std::copy_if(rows.begin(), rows.end(), std::back_inserter(kept), [&](std::size_t row) {
      return std::any_of(lists[list].begin(), lists[list].end(),
                         [&](const Condition& condition) { return condition.holds(table, row); });
    });
    if (kept.empty()) {
      fail("{}: no row {}has {}; that column holds {}", table.source(),
           list > 0 ? "that meets the earlier conditions " : "", labels[list],
           values_in(table, first.column, rows));
    }
    rows = std::move(kept);
  }
  return rows;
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
