#include "commands/retrain/class_errors.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/table/spelling.hpp"
#include "theory/interval.hpp"

namespace genbound::commands {
namespace {

/// Counting stops here, so that a stream takes constant memory.
constexpr std::size_t most_classes_counted = 100'000;

/// A class needs this many rows before its absence from the other column means anything.
constexpr std::uint64_t rows_to_miss_a_class = 5;

/// 1, 1.0 and true are one class.
std::string class_in(const Table& table, std::size_t row, std::size_t column, DecimalMark mark) {
  const std::string_view cell = table.cell(row, column);
  const auto number = parse_cell(cell, mark);
  if (!number || std::isinf(*number)) {
    const auto truth = parse_truth(cell);
    return !truth ? category_key(cell, LetterCase::keep) : *truth ? "1" : "0";
  }
  // A score would equal no label, and so raise a false alarm.
  if (*number != std::floor(*number))
    fail("{}: {} is a score, and --label needs classes", table.place(row, column), cell);
  if (std::abs(*number) < 0x1p53) return std::to_string(static_cast<std::int64_t>(*number));
  if (std::string digits = digits_beyond_double(cell); !digits.empty()) return digits;
  if (cell.find(fmt::format("{:.0f}", std::abs(*number))) == std::string_view::npos) {
    fail("{}: the class {} may have lost digits; write it in plain digits, or as text",
         table.place(row, column), cell);
  }
  return fmt::format("{:.0f}", *number);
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
  ++rows_;
  errors_ += predicted == actual ? 0 : 1;
  Uses& as_prediction = uses_[predicted];
  Uses& as_label = uses_[actual];
  ++as_prediction.predicted;
  ++as_label.actual;
  share_a_class_ = share_a_class_ || as_prediction.actual > 0 || as_label.predicted > 0;
}

ClassErrors::OneSided ClassErrors::only_in(bool labels) const {
  OneSided found;
  std::uint64_t most = 0;
  for (const auto& [name, uses] : uses_) {
    const std::uint64_t here = labels ? uses.actual : uses.predicted;
    if ((labels ? uses.predicted : uses.actual) > 0) continue;
    if (here > most) found.commonest = shorten(name, 40);
    most = std::max(most, here);
    if (here < rows_to_miss_a_class) continue;
    ++found.classes;
    found.rows += here;
  }
  return found;
}

void ClassErrors::require_shared_class(const std::string& source) const {
  if (share_a_class_ || uses_.empty()) return;
  fail(
      "{}: '{}' and '{}' share no class: one has '{}', the other '{}'; name the classes in the "
      "same way in both",
      source, predictions_, labels_, only_in(false).commonest, only_in(true).commonest);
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
    const OneSided found = only_in(labels);
    if (found.rows == 0 || 4 * found.rows < errors_) continue;
    notes.push_back(fmt::format(
        "the class '{}' is in '{}' but never in '{}', and{} makes {} of the {} errors; check that "
        "both name their classes in the same way",
        found.commonest, labels ? labels_ : predictions_, labels ? predictions_ : labels_,
        found.classes > 1 ? fmt::format(" with {} more like it", found.classes - 1) : "",
        found.rows, errors_));
  }
  // As with classes counted from 0 in one column, and from 1 in the other.
  if (rows_ >= 10 && 20 * (rows_ - errors_) <= rows_) {
    notes.push_back(fmt::format(
        "'{}' agrees with '{}' in only {} of {} rows; check that both number their classes in the "
        "same way, and that their rows are in step",
        predictions_, labels_, rows_ - errors_, rows_));
  }
  return notes;
}

}  // namespace genbound::commands
