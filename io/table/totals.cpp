#include "io/table/totals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.hpp"
#include "io/table/agreement.hpp"

namespace genbound {
namespace {

using RowList = std::vector<std::size_t>;
using RowSpan = std::span<const std::size_t>;

/// With more rows than this, "total" is a category.
constexpr std::size_t most_totals = 50;
/// Each search for a mean without a label reads the whole table.
constexpr std::size_t most_cells_averaged = 100'000;
constexpr std::size_t most_unlabelled_at_foot = 3;

enum class RowKind { data, doubtful, summary };

RowKind kind_by_label(const Agreement& found, const SummaryLabel& label) {
  if (!found.at_least_half()) return label.says_total() ? RowKind::doubtful : RowKind::data;
  const bool likely = found.chance < 0.1;
  const bool certain = found.chance < 1e-3;
  // A run may well score the mean of the others in one column.
  const bool clear =
      label.statistic == Statistic::sum_or_mean && likely && (found.sums > 0 || found.agreeing > 1);
  // The row "all" of an ablation adds up the costs of the parts, but not their scores.
  const bool may_be_partial =
      label.says_total() || (certain && found.agreeing > 1 && !label.text.starts_with("all"));
  if (found.is_whole() ? clear || certain : clear && may_be_partial) return RowKind::summary;
  return likely || !label.is_phrase ? RowKind::doubtful : RowKind::data;
}

RowKind kind_without_label(const Table& table, std::size_t row, RowSpan others) {
  const Agreement sums = agreement_with_sums(table, row, others);
  if (sums.is_whole() && sums.tested > 1) return RowKind::summary;
  if (others.size() >= 5 && table.rows() * table.names().size() <= most_cells_averaged) {
    const Agreement means = agreement_with(table, row, others, {});
    if (means.is_whole() && means.tested > 1 && means.chance < 1e-6) return RowKind::summary;
    if (means.is_whole() && means.chance < (table.cell(row, 0).empty() ? 0.1 : 1e-4))
      return RowKind::doubtful;
  }
  // Among the last few rows, one column is a sum by chance too often.
  return sums.at_least_half() && row + 1 == table.rows() ? RowKind::doubtful : RowKind::data;
}

class TotalsSearch {
 public:
  explicit TotalsSearch(const Table& table) : table_(table), labels_(summary_labels(table)) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (!labels_.contains(row)) plain_.push_back(row);
    }
    const std::size_t foot = judge_foot();
    judge_labelled_rows(foot);
    judge_top(foot);
  }

  RowList rows_of(RowKind wanted) const {
    RowList rows;
    for (const auto& [row, kind] : kinds_) {
      if (kind == wanted) rows.push_back(row);
    }
    return rows;
  }

 private:
  RowSpan plain_above(std::size_t row) const {
    return {plain_.begin(), std::lower_bound(plain_.begin(), plain_.end(), row)};
  }

  RowKind kind_of(std::size_t row, RowSpan others) const {
    const auto label = labels_.find(row);
    if (label == labels_.end()) return kind_without_label(table_, row, others);
    if (labels_.size() > most_totals) return kind_by_label({}, label->second);
    return kind_by_label(agreement_with(table_, row, others, label->second), label->second);
  }

  /// Beside a summary, less evidence will do, and no row is surely data.
  RowKind kind_beside_summary(std::size_t row, RowSpan body) const {
    const auto is_exactly = [&](Statistic statistic) {
      const Agreement found = agreement_with(table_, row, body, {"", statistic});
      return found.is_whole() && found.chance < 0.01;
    };
    const bool agrees = labels_.contains(row)
                            ? agreement_with(table_, row, body, labels_.at(row)).at_least_half()
                            : is_exactly(Statistic::sum_or_mean) || is_exactly(Statistic::spread);
    return agrees ? RowKind::summary : RowKind::doubtful;
  }

  /// Whether the rows from `start` on are the foot, since that row sums up the `body`.
  bool take_as_foot(std::size_t start, RowSpan body) {
    const RowKind kind = kind_of(start, body);
    kinds_[start] = std::max(kinds_[start], kind);
    if (kind != RowKind::summary) return false;
    for (std::size_t row = body.back() + 1; row < table_.rows(); ++row) {
      if (row != start) kinds_[row] = kind_beside_summary(row, body);
    }
    return true;
  }

  /// What sums up the first group of several is no foot.
  bool may_start_foot(std::size_t row, std::size_t plain_from_there) const {
    if (plain_from_there > most_unlabelled_at_foot) return false;
    if (!labels_.contains(row)) return true;
    const bool group_follows = plain_from_there > 1 && labels_.contains(table_.rows() - 1);
    return !group_follows && labels_.at(row).text != "subtotal";
  }

  /// Returns the first row that shows the foot, or the number of rows if there is none.
  std::size_t judge_foot() {
    const std::size_t rows = table_.rows();
    for (std::size_t start = rows - std::min(rows, rows_at_an_end); start < rows; ++start) {
      const RowSpan body = plain_above(start);
      if (body.empty() || !may_start_foot(start, plain_.size() - body.size())) continue;
      if (take_as_foot(start, body)) return start;
      if (!labels_.contains(start) || body.size() == start) continue;
      // The labelled rows above may be data, such as "max pooling".
      RowList all(start);
      std::iota(all.begin(), all.end(), 0);
      if (take_as_foot(start, all)) return start;
    }
    return rows;
  }

  /// Each may sum up the whole table, or the group above it.
  void judge_labelled_rows(std::size_t foot) {
    const RowSpan body = plain_above(foot);
    std::size_t group = 0;
    for (auto label = labels_.begin(); label != labels_.lower_bound(foot); ++label) {
      const std::size_t row = label->first;
      const RowSpan above = plain_above(row);
      kinds_[row] = kind_of(row, above.subspan(group)) == RowKind::summary
                        ? RowKind::summary
                        : std::max(kinds_[row], kind_of(row, body));
      group = above.size();
    }
  }

  /// A sweep that halves its setting starts with the sum of the rest, so this row is never dropped.
  void judge_top(std::size_t foot) {
    const RowSpan body = plain_above(foot);
    if (body.empty() || body[0] != 0) return;
    const Agreement sums = agreement_with_sums(table_, 0, body.subspan(1));
    if (sums.is_whole() && sums.tested > 1) kinds_[0] = RowKind::doubtful;
  }

  const Table& table_;
  std::map<std::size_t, SummaryLabel> labels_;
  /// The rows without a label.
  RowList plain_;
  std::map<std::size_t, RowKind> kinds_;
};

std::string rows_from(const Table& table, const RowList& rows) {
  if (rows.size() > 1 && rows.back() - rows[0] + 1 == rows.size())
    return fmt::format("{} rows from {} on", rows.size(), table.row_name(rows[0]));
  constexpr std::size_t most_named = 8;
  std::vector<std::string> names;
  for (const std::size_t row : RowSpan(rows).first(std::min(rows.size(), most_named)))
    names.push_back(table.row_name(row));
  return join(names, ", ") +
         (rows.size() > most_named ? fmt::format(" and {} more", rows.size() - most_named) : "");
}

}  // namespace

void leave_out_totals(Table& table) {
  const TotalsSearch search(table);
  if (const RowList doubtful = search.rows_of(RowKind::doubtful); !doubtful.empty()) {
    table.add_note(fmt::format("kept {} as data; if those are totals or means, delete them",
                               rows_from(table, doubtful)));
  }
  const RowList totals = search.rows_of(RowKind::summary);
  if (totals.empty()) return;
  table.add_note(fmt::format("left out {}, as totals, means or other summaries of the other rows",
                             rows_from(table, totals)));
  table.leave_out(totals);
}

}  // namespace genbound
