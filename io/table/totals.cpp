#include "io/table/totals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "base/text.hpp"

namespace genbound {
namespace {

using RowList = std::vector<std::size_t>;

/// In a table of more cells, only the first and last rows are searched for a label.
constexpr std::size_t most_cells_searched = 1'000'000;
constexpr std::size_t rows_at_an_end = 10;
/// With more rows than this, "total" is a category.
constexpr std::size_t most_totals = 50;

bool says_total(std::string_view word) {
  return word == "total" || word == "totals" || word == "subtotal" || word == "grand_total";
}

bool says_summary(std::string_view word) {
  static constexpr std::array<std::string_view, 14> words = {
      "sum", "mean",  "average", "avg",    "overall", "all", "std",
      "sd",  "stdev", "count",   "median", "min",     "max", "se"};
  return says_total(word) || word.starts_with("total_") || word.ends_with("_total") ||
         std::find(words.begin(), words.end(), word) != words.end();
}

/// The row's word for a summary; empty if it has none.
std::string summary_label(const Table& table, std::size_t row) {
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    std::string_view cell = table.cell(row, column);
    if (cell.empty() || cell[0] <= '9') continue;
    if (cell.ends_with(':') || cell.ends_with('.')) cell.remove_suffix(1);
    if (std::string word = comparable_name(cell); says_summary(word)) return word;
  }
  return "";
}

/// "mean" in several rows is a setting, such as a kind of pooling.
std::map<std::size_t, std::string> labelled_rows(const Table& table) {
  const bool everywhere = table.rows() * table.names().size() <= most_cells_searched;
  std::map<std::size_t, std::string> labels;
  std::map<std::string, std::size_t> uses;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!everywhere && row >= rows_at_an_end && row + rows_at_an_end < table.rows()) continue;
    if (const std::string word = summary_label(table, row); !word.empty())
      ++uses[labels[row] = word];
  }
  std::erase_if(labels, [&](const auto& entry) {
    return uses[entry.second] > 1 && !says_total(entry.second);
  });
  return labels;
}

/// The place value of a number's last decimal, and 1 for a whole number.
double last_place(double value) {
  double place = 1;
  while (place > 0 && std::abs(std::remainder(value, place)) > 1e-12 * std::abs(value)) place /= 10;
  return place;
}

/// Of a row's numbers, those over columns that vary, and those of them that sum the column up.
struct Agreement {
  std::size_t tested = 0;
  std::size_t agreeing = 0;
  std::size_t sums = 0;

  bool at_least_half() const { return agreeing > 0 && 2 * agreeing >= tested; }
  /// A run may well score the mean of the others in one column.
  bool is_clear() const { return at_least_half() && (sums > 0 || agreeing > 1); }
};

/// Without a label, only a sum counts, of five or more numbers that are each smaller.
Agreement compare_with(const Table& table, std::size_t row, std::span<const std::size_t> others,
                       bool labelled) {
  Agreement found;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    const auto number = [&](std::size_t at) {
      return parse_cell(without_spread(table.cell(at, column)), table.decimal_mark(column));
    };
    const auto stated = number(row);
    if (!stated || !std::isfinite(*stated)) continue;
    double sum = 0;
    double count = 0;
    std::size_t addends = 0;
    bool varies = false;
    bool exceeded = false;
    for (auto other = others.rbegin(); other != others.rend() && !exceeded; ++other) {
      const auto value = number(*other);
      if (!value) continue;
      varies = varies || *value != *stated;
      exceeded = !labelled && std::abs(*value) >= std::abs(*stated);
      sum += *value;
      ++count;
      addends += *value != 0 ? 1 : 0;
    }
    if (labelled && !varies) continue;
    ++found.tested;
    // The rows may have been rounded after they were added up.
    const double place = last_place(*stated);
    const double slack = 1e-9 * std::abs(*stated) + (place < 1 ? place : 0.5);
    const double sum_slack =
        std::min(slack * (place < 1 ? std::sqrt(count) / 2 : 1), 0.01 * std::abs(*stated));
    const bool is_sum =
        !exceeded && addends >= (labelled ? 2 : 5) && std::abs(sum - *stated) <= sum_slack;
    const bool is_mean = labelled && count > 1 && std::abs(sum / count - *stated) <= slack;
    if (is_sum || is_mean) ++found.agreeing;
    if (is_sum) ++found.sums;
  }
  return found;
}

std::string rows_from(const Table& table, const RowList& rows) {
  return rows.size() == 1 ? table.row_name(rows[0])
                          : fmt::format("{} rows from {} on", rows.size(), table.row_name(rows[0]));
}

}  // namespace

void leave_out_totals(Table& table) {
  const std::map<std::size_t, std::string> labels = labelled_rows(table);
  RowList plain;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (!labels.contains(row)) plain.push_back(row);
  }
  RowList totals;
  RowList doubtful;
  auto group = plain.begin();
  for (const auto& [row, word] : labels) {
    const auto end = std::lower_bound(group, plain.end(), row);
    const bool few = labels.size() <= most_totals;
    const Agreement with_all = few ? compare_with(table, row, plain, true) : Agreement{};
    if (with_all.is_clear() || (few && compare_with(table, row, {group, end}, true).is_clear())) {
      totals.push_back(row);
    } else if (with_all.at_least_half() || says_total(word)) {
      doubtful.push_back(row);
    }
    group = end;
  }
  // Beside a mean at the foot, "std" and "max" are summaries too.
  if (!totals.empty() && totals.back() > plain.back()) {
    std::erase_if(totals, [&](std::size_t row) { return row > plain.back(); });
    std::erase_if(doubtful, [&](std::size_t row) { return row > plain.back(); });
    for (std::size_t row = plain.back() + 1; row < table.rows(); ++row) totals.push_back(row);
  }
  if (!plain.empty() && plain.back() + 1 == table.rows()) {
    const Agreement last =
        compare_with(table, plain.back(), std::span(plain).first(plain.size() - 1), false);
    if (last.at_least_half())
      (last.agreeing == last.tested && last.tested > 1 ? totals : doubtful).push_back(plain.back());
  }
  if (!doubtful.empty()) {
    table.add_note(fmt::format("kept {} as data; if those are totals, delete them",
                               rows_from(table, doubtful)));
  }
  if (totals.empty()) return;
  table.add_note(
      fmt::format("left out {}, as totals or means of the other rows", rows_from(table, totals)));
  table.leave_out(totals);
}

}  // namespace genbound
