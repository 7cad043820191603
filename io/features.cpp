#include "io/features.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "io/error.hpp"
#include "io/machine.hpp"
#include "io/text.hpp"

namespace genbound {
namespace {

/// A column in use. Text is held as its category's code; NaN marks a gap.
struct Column {
  std::string name;
  std::vector<double> values;
  std::vector<std::string> levels;  // empty for numbers
};

Column text_column(const Table& table, std::size_t index) {
  Categories categories = table.categories(index);
  Column column{table.names()[index], {}, std::move(categories.levels)};
  for (const auto code : categories.codes)
    column.values.push_back(code == Categories::missing ? std::nan("") : code);
  return column;
}

std::map<std::size_t, Column> load(const Table& table, const std::set<std::size_t>& indices) {
  std::map<std::size_t, Column> columns;
  std::vector<std::size_t> numeric;
  for (const std::size_t index : indices) {
    if (table.is_numeric(index)) {
      numeric.push_back(index);
    } else {
      columns[index] = text_column(table, index);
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
    columns[numeric[c]] = {table.names()[numeric[c]], std::move(values[c])};
  }
  return columns;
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

bool is_identifier(const Column& column) {
  const std::size_t rows = column.values.size();
  if (!column.levels.empty()) {
    return column.levels.size() > most_classes || (rows >= 8 && 2 * column.levels.size() > rows);
  }
  const std::string name = lower_case(column.name);
  const bool named_so = name == "id" || name == "index" || name == "row" || name.ends_with("_id") ||
                        name.ends_with(" id") || column.name.ends_with("Id") ||
                        name.starts_with("unnamed: ");
  return named_so && distinct(column.values, rows).size() == rows;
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
  for (auto& [index, column] : load(table, chosen)) {
    const std::size_t values = distinct(column.values, 1).size();
    if (column.name.empty()) {
      if (values > 0)
        notes.push_back(fmt::format("column {} is left out: it has no name", index + 1));
    } else if (values < 2) {
      notes.push_back(fmt::format("column '{}' is left out: it is {}", column.name,
                                  values == 0 ? "empty" : "constant"));
    } else if (automatic && is_identifier(column)) {
      notes.push_back(
          fmt::format("column '{}' is left out: it looks like an identifier", column.name));
    } else {
      columns.push_back(std::move(column));
    }
  }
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

void add_features(Dataset& data, Column column) {
  if (distinct(column.values, 1).size() < 2) {
    data.notes.push_back(
        fmt::format("column '{}' is left out: it is constant on the complete rows", column.name));
  } else if (column.levels.empty()) {
    data.features.push_back({column.name, std::move(column.values)});
  } else {
    const std::vector<double> codes = distinct(column.values, data.rows);
    require_memory(8.0 * static_cast<double>(data.rows * (data.features.size() + codes.size())),
                   fmt::format("{}, with the categories of '{}',", data.source, column.name));
    // Listing them shows a category that is only a misspelling of another.
    std::vector<std::string> levels;
    levels.reserve(codes.size());
    for (const double code : codes) levels.push_back(column.levels[static_cast<std::size_t>(code)]);
    data.notes.push_back(fmt::format("column '{}' has {} categories: {}", column.name,
                                     levels.size(), shorten(join(levels, ", "), 120)));
    for (std::size_t level = 1; level < codes.size(); ++level) {
      Feature indicator{column.name + "=" + levels[level]};
      for (const double code : column.values)
        indicator.values.push_back(code == codes[level] ? 1 : 0);
      data.features.push_back(std::move(indicator));
    }
  }
}

}  // namespace

Dataset prepare_dataset(const Table& table, const ColumnChoice& choice) {
  Dataset data{.source = table.source()};
  Column target = std::move(load(table, {table.column(choice.target)}).begin()->second);
  data.target_name = target.name;
  if (table.rows() < 2) fail("{}: a single row is too few to learn from", data.source);
  if (distinct(target.values, 1).empty())
    fail("{}: the target '{}' is empty", data.source, target.name);

  std::vector<Column> columns = load_features(table, choice, data.notes);
  columns.push_back(std::move(target));
  data.dropped_rows = drop_incomplete_rows(columns, data.source);
  data.rows = table.rows() - data.dropped_rows;
  if (data.dropped_rows > 0) {
    data.notes.push_back(
        fmt::format("{} of {} rows dropped for a missing value", data.dropped_rows, table.rows()));
  }
  set_target(data, columns.back());
  columns.pop_back();
  for (Column& column : columns) add_features(data, std::move(column));
  if (data.features.empty()) {
    fail("{}: no usable feature besides the target '{}'{}", data.source, data.target_name,
         data.notes.empty() ? "" : " (" + join(data.notes, "; ") + ")");
  }
  return data;
}

}  // namespace genbound
