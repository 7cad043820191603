#include "measure/loss_stream.hpp"

#include <algorithm>

#include "io/error.hpp"
#include "io/text.hpp"

namespace genbound {
namespace {

std::vector<double> checked_losses(const Table& table, const std::string& name, Interval range) {
  const std::size_t column = table.column(name);
  std::vector<double> losses = table.numbers(column);
  for (std::size_t row = 0; row < losses.size(); ++row) {
    if (std::isnan(losses[row])) fail("{}: the loss is missing", table.place(row, column));
    if (!range.contains(losses[row])) {
      fail("{}: {} is outside [{}, {}]; give the loss's limits with --min and --max",
           table.place(row, column), exact_text(losses[row]), exact_text(range.lo),
           exact_text(range.hi));
    }
  }
  return losses;
}

/// 1, 1.0 and true are one class, and so are Cat and cat.
std::string class_in(const Table& table, std::size_t row, std::size_t column, DecimalMark mark) {
  const std::string_view cell = table.cell(row, column);
  if (is_missing(cell)) fail("{}: the class is missing", table.place(row, column));
  const auto number = parse_cell(cell, mark);
  // A score would equal no label, and so raise a false alarm.
  if (number && *number != std::floor(*number))
    fail("{}: {} is a score, and --label needs classes", table.place(row, column), cell);
  const std::string name = number ? exact_text(*number + 0.0) : lower_case(cell);
  return name == "true" ? "1" : name == "false" ? "0" : name;
}

std::vector<double> errors(const Table& table, const std::string& name, const std::string& label) {
  const std::size_t predicted = table.column(name);
  const std::size_t actual = table.column(label);
  const DecimalMark mark = table.decimal_mark(predicted);
  std::vector<double> wrong(table.rows());
  for (std::size_t row = 0; row < wrong.size(); ++row) {
    const std::string prediction = class_in(table, row, predicted, mark);
    wrong[row] = prediction == class_in(table, row, actual, mark) ? 0 : 1;
  }
  return wrong;
}

std::vector<double> losses_in(const Table& table, const std::string& name,
                              const LossStream& stream) {
  if (!stream.label.empty()) return errors(table, name, stream.label);
  std::vector<double> losses = checked_losses(table, name, stream.range);
  if (stream.correct) {
    for (double& loss : losses) loss = 1 - loss;
  }
  return losses;
}

}  // namespace

bool LossStream::is_in(const Table& table) const {
  return std::all_of(columns.begin(), columns.end(),
                     [&](const std::string& name) { return table.find(name).has_value(); });
}

double LossStream::null_mean() const {
  const double r = range.width();
  if (!(r > 0)) fail("--min must be under --max");
  const double w = is_paired() ? (margin + r) / (2 * r) : (baseline + margin - range.lo) / r;
  if (w > 0 && w < 1) return w;
  if (is_paired()) fail("--margin must be strictly between {} and {}", -r, r);
  fail("--baseline plus --margin must be strictly between --min and --max, {} and {}", range.lo,
       range.hi);
}

std::vector<double> LossStream::values(const Table& table) const {
  const double r = range.width();
  std::vector<double> z = losses_in(table, columns[0], *this);
  const std::vector<double> candidate =
      is_paired() ? losses_in(table, columns[1], *this) : std::vector<double>{};
  for (std::size_t row = 0; row < z.size(); ++row) {
    z[row] = is_paired() ? (z[row] - candidate[row] + r) / (2 * r) : (z[row] - range.lo) / r;
  }
  return z;
}

double LossStream::in_loss_units(double z) const {
  return is_paired() ? range.width() * (2 * z - 1) : range.lo + range.width() * z;
}

}  // namespace genbound
