#include "io/table/summary_labels.hpp"

#include <array>

#include "base/text.hpp"

namespace genbound {
namespace {

/// In a table of more cells, only the first and last rows are searched.
constexpr std::size_t most_cells_searched = 1'000'000;

struct SummaryWord {
  std::string_view name;
  Statistic statistic = Statistic::sum_or_mean;
  double share = 0;
};

// clang-format off
constexpr auto summary_words = std::to_array<SummaryWord>({
    {"sum"}, {"mean"}, {"average"}, {"avg"}, {"overall"}, {"all"}, {"count", Statistic::count},
    {"std", Statistic::spread}, {"sd", Statistic::spread}, {"stdev", Statistic::spread},
    {"stddev", Statistic::spread}, {"standard", Statistic::spread},
    {"var", Statistic::spread}, {"variance", Statistic::spread},
    {"se", Statistic::spread}, {"sem", Statistic::spread}, {"stderr", Statistic::spread},
    {"min", Statistic::quantile, 0}, {"minimum", Statistic::quantile, 0},
    {"median", Statistic::quantile, 0.5},
    {"max", Statistic::quantile, 1}, {"maximum", Statistic::quantile, 1}});
// clang-format on

std::optional<SummaryLabel> label_in(std::string_view cell) {
  if (cell.empty() || cell[0] <= '9') return std::nullopt;
  if (cell.ends_with(':') || cell.ends_with('.')) cell.remove_suffix(1);
  SummaryLabel label{comparable_name(cell)};
  if (label.says_total() || label.text.starts_with("total_") || label.text.ends_with("_total"))
    return label;
  // \xC2 starts a ±.
  const std::string_view first =
      std::string_view(label.text).substr(0, label.text.find_first_of("_.(/+\xC2"));
  const SummaryWord* word = find_named(summary_words, first);
  if (word == nullptr) return std::nullopt;
  return SummaryLabel{label.text, word->statistic, word->share, first != label.text};
}

std::optional<SummaryLabel> label_of_row(const Table& table, std::size_t row) {
  std::optional<SummaryLabel> phrase;
  for (std::size_t column = 0; column < table.names().size(); ++column) {
    auto label = label_in(table.cell(row, column));
    if (label && !label->is_phrase) return label;
    if (!phrase) phrase = std::move(label);
  }
  return phrase;
}

/// As pandas' describe() writes "25%".
std::optional<SummaryLabel> percentile_label(std::string_view cell) {
  const auto share = cell.ends_with('%') ? parse_cell(cell, DecimalMark::point) : std::nullopt;
  if (!share || *share < 0 || *share > 1) return std::nullopt;
  return SummaryLabel{std::string(cell), Statistic::quantile, *share, true};
}

}  // namespace

bool SummaryLabel::says_total() const {
  return text == "total" || text == "totals" || text == "subtotal" || text == "grand_total";
}

std::map<std::size_t, SummaryLabel> summary_labels(const Table& table) {
  const bool everywhere = table.rows() * table.names().size() <= most_cells_searched;
  std::map<std::size_t, SummaryLabel> labels;
  std::map<std::string, std::size_t> uses;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const bool at_foot = row + rows_at_an_end >= table.rows();
    if (!everywhere && row >= rows_examined && !at_foot) continue;
    auto label = label_of_row(table, row);
    if (!label && at_foot && labels.contains(row - 1)) label = percentile_label(table.cell(row, 0));
    if (!label) continue;
    // Even where it cannot be a summary, a label shows that it is a category.
    ++uses[label->text];
    const bool may_stand_here = label->is_phrase ? row == 0 : everywhere || row < rows_at_an_end;
    if (at_foot || may_stand_here) labels[row] = std::move(*label);
  }
  std::erase_if(labels, [&](const auto& entry) {
    return uses[entry.second.text] > 1 && !entry.second.says_total();
  });
  return labels;
}

}  // namespace genbound
