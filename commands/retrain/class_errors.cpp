#include "commands/retrain/class_errors.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "theory/interval.hpp"

namespace genbound {
namespace {

/// Counting stops here, so that a stream takes constant memory.
constexpr std::size_t most_classes_counted = 100'000;

/// "+007.0" as "7", without passing through a double, which would merge long numbers.
std::optional<std::string> whole_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t end = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::string_view rest = text.substr(end);
  const bool has_fraction =
      !rest.empty() && (rest[0] != '.' || rest.find_first_not_of('0', 1) != std::string_view::npos);
  if (end == 0 || has_fraction) return std::nullopt;
  const std::string digits(
      text.substr(0, end).substr(std::min(text.find_first_not_of('0'), end - 1)));
  return negative && digits != "0" ? '-' + digits : digits;
}

/// 1, 1.0 and true are one class.
std::string class_in(const Table& table, std::size_t row, std::size_t column, DecimalMark mark) {
  const std::string_view cell = table.cell(row, column);
  // Beside decimal commas, 1.000 is a thousand.
  const bool grouped = !is_point_decimal(mark) && cell.find('.') != std::string_view::npos;
  if (auto whole = grouped ? std::nullopt : whole_number(cell)) return std::move(*whole);
  const auto number = parse_cell(cell, mark);
  if (!number || std::isinf(*number)) {
    const std::string lower = lower_case(cell);
    return lower == "true" ? "1" : lower == "false" ? "0" : std::string(cell);
  }
  // A score would equal no label, and so raise a false alarm.
  if (*number != std::floor(*number))
    fail("{}: {} is a score, and --label needs classes", table.place(row, column), cell);
  if (std::abs(*number) >= 0x1p53) {
    fail("{}: the class {} may have lost digits; write it in plain digits, or as text",
         table.place(row, column), cell);
  }
  return std::to_string(static_cast<std::int64_t>(*number));
}

}  // namespace

std::vector<double> ClassErrors::of(const Table& table) {
  const std::size_t predictions = table.column(predictions_);
  const std::size_t labels = table.column(labels_);
  if (predictions == labels)
    fail("{}: '{}' cannot be both the predictions and the labels", table.source(), labels_);
  const DecimalMark mark = table.decimal_mark(predictions);
  std::vector<double> wrong(table.rows(), undefined);
  for (std::size_t row = 0; row < wrong.size(); ++row) {
    if (is_missing(table.cell(row, labels))) continue;
    if (is_missing(table.cell(row, predictions)))
      fail("{}: the class is missing", table.place(row, predictions));
    std::string predicted = class_in(table, row, predictions, mark);
    std::string actual = class_in(table, row, labels, mark);
    if (!match_case_) {
      const bool differed = predicted != actual;
      predicted = lower_case(predicted);
      actual = lower_case(actual);
      right_but_for_case_ += differed && predicted == actual ? 1 : 0;
    }
    wrong[row] = predicted == actual ? 0 : 1;
    count(predicted, actual);
  }
  return wrong;
}

void ClassErrors::count(const std::string& predicted, const std::string& actual) {
  share_a_class_ = share_a_class_ || predicted == actual;
  if (uses_.size() >= most_classes_counted) return;
  errors_ += predicted == actual ? 0 : 1;
  Uses& as_prediction = uses_[predicted];
  Uses& as_label = uses_[actual];
  ++as_prediction.predicted;
  ++as_label.actual;
  share_a_class_ = share_a_class_ || as_prediction.actual > 0 || as_label.predicted > 0;
}

std::pair<std::string, std::uint64_t> ClassErrors::commonest_only_in(bool labels) const {
  std::pair<std::string, std::uint64_t> commonest;
  for (const auto& [name, uses] : uses_) {
    const std::uint64_t here = labels ? uses.actual : uses.predicted;
    const std::uint64_t there = labels ? uses.predicted : uses.actual;
    if (there == 0 && here > commonest.second) commonest = {shorten(name, 40), here};
  }
  return commonest;
}

void ClassErrors::require_shared_class(const std::string& source) const {
  if (share_a_class_ || uses_.empty()) return;
  fail(
      "{}: '{}' and '{}' share no class: one has '{}', the other '{}'; name the classes in the "
      "same "
      "way in both",
      source, predictions_, labels_, commonest_only_in(false).first, commonest_only_in(true).first);
}

std::vector<std::string> ClassErrors::notes() const {
  std::vector<std::string> notes;
  if (right_but_for_case_ > 0) {
    notes.push_back(fmt::format(
        "in {}, '{}' differs from '{}' only in letter case, and counts as right; if those are "
        "different classes, add --match-case",
        counted(right_but_for_case_, "row"), predictions_, labels_));
  }
  // As with classes 0 and 1 against −1 and 1, or a label "pending".
  for (const bool labels : {false, true}) {
    const auto [name, rows] = commonest_only_in(labels);
    if (rows < 5 || 4 * rows < errors_) continue;
    notes.push_back(fmt::format(
        "the class '{}' is in '{}' but never in '{}', and makes {} of the {} errors; check that "
        "both name their classes in the same way",
        name, labels ? labels_ : predictions_, labels ? predictions_ : labels_, rows, errors_));
  }
  return notes;
}

}  // namespace genbound
