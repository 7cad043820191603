#include "io/table/row_filter.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/table/spelling.hpp"
#include "theory/interval.hpp"

namespace genbound {
namespace {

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
  LetterCase letter_case;

  bool holds(const Table& table, std::size_t row) const {
    const bool wants_equal = relation == "=";
    if (!number) {
      const std::string_view cell = table.cell(row, column);
      const std::string wanted = replace_all(value, "\"", "\"\"");
      const bool same = category_key(cell, letter_case) == category_key(wanted, letter_case);
      return wants_equal == (same || (is_missing(cell) && is_missing(value)));
    }
    const double cell = number_at(table, row, column).value_or(undefined);
    if (cell == *number && relation[0] != '<' && relation[0] != '>') {
      return wants_equal ==
             (digits_beyond_double(table.cell(row, column)) == digits_beyond_double(value));
    }
    if (same_number(cell, *number)) return relation != "!=" && relation.ends_with('=');
    return relation[0] == '<' ? cell < *number : relation[0] == '>' ? cell > *number : !wants_equal;
  }
};

Condition parse_condition(const Table& table, const std::string& text, LetterCase letter_case) {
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
                      .value = std::string(trim(std::string_view(text).substr(at + length))),
                      .letter_case = letter_case};
  const std::string mean = without_spread(condition.value);
  if (table.holds_lists(condition.column) && (text[at] == '=' || text[at] == '!')) return condition;
  condition.number = parse_number(mean);
  if (!condition.number) condition.number = parse_cell(mean, table.decimal_mark(condition.column));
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

RowNumbers select_rows(const Table& table, const std::vector<std::string>& conditions,
                       std::vector<std::string>* notes, LetterCase letter_case) {
  // A row must meet one condition of each list.
  std::vector<std::vector<Condition>> lists;
  std::vector<std::string> labels;
  std::map<std::size_t, std::size_t> equalities;
  for (const std::string& text : conditions) {
    const Condition condition = parse_condition(table, text, letter_case);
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
  std::iota(rows.begin(), rows.end(), 0);
  for (std::size_t list = 0; list < lists.size(); ++list) {
    const Condition& first = lists[list][0];
    if (notes != nullptr && first.number && why_not_numeric(table, first.column).empty()) {
      const NumericColumn read = read_column(table, first.column, rows);
      if (read.text_cells > 0) notes->push_back(read.text_note());
    }
    if (notes != nullptr && !first.number) {
      if (std::string merged = table.categories(first.column, letter_case).note; !merged.empty())
        notes->push_back(std::move(merged));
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

}  // namespace genbound
