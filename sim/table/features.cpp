#include "sim/table/features.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "sim/table/identifiers.hpp"

namespace genbound {
namespace {

/// A column in use. Text is held as its category's code; NaN marks a gap.
struct Column {
  std::string name;
  std::vector<double> values;
  std::vector<std::string> levels;  // empty for numbers
  std::string note;
};

Column text_column(const Table& table, std::size_t index, LetterCase letter_case) {
  Categories categories = table.categories(index, letter_case);
  Column column{table.names()[index], {}, std::move(categories.levels), std::move(categories.note)};
  for (const auto code : categories.codes)
    column.values.push_back(code == Categories::missing ? std::nan("") : code);
  return column;
}

/// The distinct values, in order; stops early once there are more than `limit`.
std::vector<double> distinct(const std::vector<double>& values, std::size_t limit) {
  std::set<double> seen;
  for (const double value : values) {
    if (!std::isnan(value)) seen.insert(value);
    if (seen.size() > limit) break;
  }
  return {seen.begin(), seen.end()};
}

/// Whether a few long numbers, such as hashes that name classes, would be merged as doubles.
bool needs_every_digit(const Table& table, std::size_t index, const std::vector<double>& values) {
  if (std::none_of(values.begin(), values.end(), [](double x) { return std::abs(x) >= 0x1p53; }))
    return false;
  const std::size_t exact = table.categories(index).levels.size();
  return exact <= most_classes && exact > distinct(values, exact).size();
}

std::map<std::size_t, Column> load(const Table& table, const std::set<std::size_t>& indices,
                                   LetterCase letter_case) {
  std::map<std::size_t, Column> columns;
  std::vector<std::size_t> numeric;
  for (const std::size_t index : indices) {
    if (table.is_numeric(index)) {
      numeric.push_back(index);
    } else {
      columns[index] = text_column(table, index, letter_case);
    }
  }
  auto values = table.numbers(numeric);
  for (std::size_t c = 0; c < numeric.size(); ++c) {
    const auto infinite =
        std::find_if(values[c].begin(), values[c].end(), [](double x) { return std::isinf(x); });
    if (infinite != values[c].end()) {
      fail("{}: the value is infinite",
           table.place(static_cast<std::size_t>(infinite - values[c].begin()), numeric[c]));
    }
    columns[numeric[c]] = needs_every_digit(table, numeric[c], values[c])
                              ? text_column(table, numeric[c], letter_case)
                              : Column{table.names()[numeric[c]], std::move(values[c])};
  }
  return columns;
}

/// Empty if the column is no identifier.
std::string why_identifier(const Column& column) {
  const std::size_t rows = column.values.size();
  const std::size_t levels = column.levels.size();
  const bool identifier =
      levels > 0 ? rows >= 8 && 2 * levels > rows : is_named_identifier(column.name, column.values);
  if (identifier) return "it looks like an identifier";
  if (levels > most_classes)
    return fmt::format("it has {} categories, and the limit is {}", levels, most_classes);
  return "";
}

/// A count that is the only feature, as x in a table of x and y, is meant to be one.
void leave_out_row_numbers(std::vector<Column>& columns, std::vector<std::string>& notes) {
  const auto counts = std::stable_partition(
      columns.begin(), columns.end(),
      [](const Column& column) { return !column.levels.empty() || !counts_rows(column.values); });
  const bool alone = counts == columns.begin();
  for (auto column = counts; column != columns.end(); ++column) {
    notes.push_back(
        alone ? fmt::format("column '{}' looks like row numbers, but there is no other feature",
                            column->name)
              : fmt::format(
                    "column '{}' is left out: it numbers the rows (--features brings it back)",
                    column->name));
  }
  for (auto column = columns.begin(); column != counts; ++column) {
    if (!column->levels.empty() || !follows_rows(column->values)) continue;
    notes.push_back(fmt::format(
        "column '{}' is a feature, but follows the order of the rows; if it only numbers them, "
        "leave it out with --ignore",
        column->name));
  }
  if (!alone) columns.erase(counts, columns.end());
}

std::vector<Column> load_features(const Table& table, const ColumnChoice& choice,
                                  std::vector<std::string>& notes) {
  const std::size_t target = table.column(choice.target);
  std::set<std::size_t> chosen;
  for (const std::string& name : choice.features) chosen.insert(table.column(name));
  if (chosen.contains(target)) fail("'{}' is both the target and a feature", choice.target);
  const bool automatic = chosen.empty();
  for (std::size_t c = 0; automatic && c < table.names().size(); ++c) chosen.insert(c);
  chosen.erase(target);
  for (const std::string& name : choice.ignore) chosen.erase(table.column(name));

  std::vector<Column> columns;
  for (auto& [index, column] : load(table, chosen, choice.letter_case)) {
    const std::size_t values = distinct(column.values, 1).size();
    if (column.name.empty()) {
      if (values > 0)
        notes.push_back(fmt::format("column {} is left out: it has no name", index + 1));
    } else if (values < 2) {
      notes.push_back(fmt::format("column '{}' is left out: it is {}", column.name,
                                  values == 0 ? "empty" : "constant"));
    } else if (const std::string why = automatic ? why_identifier(column) : ""; !why.empty()) {
      notes.push_back(
          fmt::format("column '{}' is left out: {} (--features brings it back)", column.name, why));
    } else {
      columns.push_back(std::move(column));
    }
  }
  if (automatic) leave_out_row_numbers(columns, notes);
  return columns;
}

/// Drops the rows that have a gap, and returns how many.
std::size_t drop_incomplete_rows(std::vector<Column>& columns, const std::string& source) {
  const std::size_t rows = columns[0].values.size();
  std::vector<char> complete(rows, 1);
  std::pair<std::size_t, std::string> most_gaps;
  for (const Column& column : columns) {
    std::size_t gaps = 0;
    for (std::size_t r = 0; r < rows; ++r) {
      if (!std::isnan(column.values[r])) continue;
      complete[r] = 0;
      ++gaps;
    }
    most_gaps = std::max(most_gaps, {gaps, column.name});
  }
  if (most_gaps.first == 0) return 0;
  for (Column& column : columns) {
    std::size_t kept = 0;
    for (std::size_t r = 0; r < rows; ++r) {
      if (complete[r] != 0) column.values[kept++] = column.values[r];
    }
    column.values.resize(kept);
  }
  const std::size_t kept = columns[0].values.size();
  if (kept < 2 && rows > kept) {
    fail("{}: only {} without a gap; column '{}' has {} (--ignore leaves a column out)", source,
         counted(kept, "row"), most_gaps.second, counted(most_gaps.first, "gap"));
  }
  return rows - kept;
}

void set_target(Dataset& data, const Column& target) {
  const std::vector<double> values = distinct(target.values, most_classes);
  if (values.size() < 2) fail("{}: the target '{}' is constant", data.source, target.name);
  if (target.levels.empty()) data.target = target.values;
  if (values.size() > most_classes) return;
  for (const double value : values) {
    data.classes.levels.push_back(
        target.levels.empty() ? exact_text(value) : target.levels[static_cast<std::size_t>(value)]);
  }
  for (const double value : target.values) {
    const auto rank = std::lower_bound(values.begin(), values.end(), value) - values.begin();
    data.classes.codes.push_back(static_cast<std::int32_t>(rank));
  }
}

bool is_mostly_indicators(const std::vector<Column>& columns) {
  std::size_t features = 0;
  for (const Column& column : columns)
    features += std::max<std::size_t>(column.levels.size(), 2) - 1;
  return features >= 256 && features >= 8 * columns.size();
}

void add_indicators(Dataset& data, const Column& column, bool sparse) {
  std::vector<std::vector<std::size_t>> rows_of(column.levels.size());
  for (std::size_t row = 0; row < data.rows; ++row)
    rows_of[static_cast<std::size_t>(column.values[row])].push_back(row);
  if (!sparse) {
    require_memory(8.0 * static_cast<double>(data.rows * (data.features.size() + rows_of.size())),
                   fmt::format("{}, with the categories of '{}',", data.source, column.name));
  }
  std::vector<std::string> levels;
  for (std::size_t level = 0; level < rows_of.size(); ++level) {
    if (rows_of[level].empty()) continue;
    levels.push_back(column.levels[level]);
    if (levels.size() == 1) continue;
    Feature& indicator = data.features.emplace_back(Feature{column.name + "=" + levels.back()});
    if (sparse) {
      indicator.ones = std::move(rows_of[level]);
      continue;
    }
    indicator.values.resize(data.rows);
    for (const std::size_t row : rows_of[level]) indicator.values[row] = 1;
  }
  // Listing them shows a category that is only a misspelling of another.
  data.notes.push_back(fmt::format("column '{}' has {} categories: {}", column.name, levels.size(),
                                   shorten(join(levels, ", "), 120)));
}

void add_features(Dataset& data, Column column, bool sparse) {
  if (distinct(column.values, 1).size() < 2) {
    data.notes.push_back(
        fmt::format("column '{}' is left out: it is constant on the complete rows", column.name));
  } else if (column.levels.empty()) {
    data.features.push_back({column.name, std::move(column.values)});
  } else {
    add_indicators(data, column, sparse);
  }
}

}  // namespace

Dataset prepare_dataset(const Table& table, const ColumnChoice& choice) {
  Dataset data{.source = table.source()};
  Column target =
      std::move(load(table, {table.column(choice.target)}, choice.letter_case).begin()->second);
  data.target_name = target.name;
  if (table.rows() < 2) fail("{}: a single row is too few to learn from", data.source);
  if (distinct(target.values, 1).empty())
    fail("{}: the target '{}' is empty", data.source, target.name);
  // As classes, 1.1 and 1.10 may be meant to differ.
  if (target.levels.empty() && distinct(target.values, most_classes).size() <= most_classes)
    target.note = table.categories(table.column(choice.target), choice.letter_case).note;

  std::vector<Column> columns = load_features(table, choice, data.notes);
  columns.push_back(std::move(target));
  for (const Column& column : columns) {
    if (!column.note.empty()) data.notes.push_back(column.note);
  }
  data.dropped_rows = drop_incomplete_rows(columns, data.source);
  data.rows = table.rows() - data.dropped_rows;
  if (data.dropped_rows > 0) {
    data.notes.push_back(
        fmt::format("{} of {} rows dropped for a missing value", data.dropped_rows, table.rows()));
  }
  set_target(data, columns.back());
  columns.pop_back();
  const bool sparse = choice.allow_sparse && is_mostly_indicators(columns);
  for (Column& column : columns) add_features(data, std::move(column), sparse);
  if (data.features.empty()) {
    fail("{}: no usable feature besides the target '{}'{}", data.source, data.target_name,
         data.notes.empty() ? "" : " (" + join(data.notes, "; ") + ")");
  }
  return data;
}

}  // namespace genbound
