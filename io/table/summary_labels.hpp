#pragma once

#include <map>

#include "io/table/table.hpp"

namespace genbound {

/// What a row may say of the others.
enum class Statistic { sum_or_mean, spread, count, quantile };

/// A cell that calls its row a summary, such as "Total" or "Std. dev.".
struct SummaryLabel {
  /// As `comparable_name` gives it.
  std::string text;
  Statistic statistic = Statistic::sum_or_mean;
  /// A quantile's: 0 for the least value, and 1 for the greatest.
  double share = 0;
  /// Whether only its first word says so, as in "All runs", but also in "max pooling".
  bool is_phrase = false;

  /// Unlike "mean" or "all", such a word is hardly ever a setting.
  bool says_total() const;
};

/// Summaries stand within this many rows of a table's ends, or else below a group.
inline constexpr std::size_t rows_at_an_end = 12;

/// By row. "mean" in several rows is a setting, such as a kind of pooling, and is not listed.
std::map<std::size_t, SummaryLabel> summary_labels(const Table& table);

}  // namespace genbound
