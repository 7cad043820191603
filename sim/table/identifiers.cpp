#include "sim/table/identifiers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace genbound {
namespace {

constexpr std::size_t fewest_rows_to_tell = 8;

std::vector<double> sorted_without_gaps(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::sort(values.begin(), values.end());
  return values;
}

bool are_whole(const std::vector<double>& values) {
  return std::none_of(values.begin(), values.end(), [](double x) { return x > std::floor(x); });
}

bool has_repeats(const std::vector<double>& sorted) {
  return std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end();
}

/// As the index of tables that were joined does, starting again for each.
bool mostly_steps_by_one(const std::vector<double>& values) {
  std::size_t steps = 0;
  for (std::size_t row = 1; row < values.size(); ++row)
    steps += values[row] == values[row - 1] + 1 ? 1 : 0;
  return 4 * steps >= 3 * values.size();
}

}  // namespace

bool counts_rows(const std::vector<double>& values) {
  if (!are_whole(values)) return false;
  const std::vector<double> sorted = sorted_without_gaps(values);
  if (sorted.size() < fewest_rows_to_tell || has_repeats(sorted)) return false;
  // Whole numbers drawn at random from so short a range would almost surely repeat.
  const auto count = static_cast<double>(sorted.size());
  return sorted.back() - sorted.front() + 1 <= (count < 30 ? count : 2 * count);
}

bool follows_rows(const std::vector<double>& values) {
  if (!are_whole(values)) return false;
  std::size_t steps = 0;
  std::size_t rises = 0;
  std::size_t falls = 0;
  double last = std::nan("");
  for (const double value : values) {
    if (std::isnan(value)) continue;
    steps += std::isnan(last) ? 0 : 1;
    rises += value > last ? 1 : 0;
    falls += value < last ? 1 : 0;
    last = value;
  }
  return steps + 1 >= fewest_rows_to_tell &&
         (10 * std::max(rises, falls) >= 9 * steps || mostly_steps_by_one(values));
}

bool is_named_identifier(const std::string& name, const std::vector<double>& values) {
  static constexpr std::array<std::string_view, 12> names = {
      "id", "index", "idx",      "row",       "rowid",   "rownum",
      "#",  "...1",  "rownames", "row.names", "level_0", "row_number"};
  const std::string plain = comparable_name(name);
  const bool named_so = std::find(names.begin(), names.end(), plain) != names.end() ||
                        plain.ends_with("_id") || name.ends_with("Id") ||
                        plain.starts_with("unnamed:_") || plain.starts_with("_index_level_");
  if (!named_so) return false;
  const std::vector<double> sorted = sorted_without_gaps(values);
  return (sorted.size() == values.size() && !has_repeats(sorted)) || mostly_steps_by_one(values);
}

}  // namespace genbound
