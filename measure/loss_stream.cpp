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
  std::vector<double> z = checked_losses(table, columns[0], range);
  const std::vector<double> candidate =
      is_paired() ? checked_losses(table, columns[1], range) : std::vector<double>{};
  for (std::size_t row = 0; row < z.size(); ++row) {
    z[row] = is_paired() ? (z[row] - candidate[row] + r) / (2 * r) : (z[row] - range.lo) / r;
  }
  return z;
}

double LossStream::in_loss_units(double z) const {
  return is_paired() ? range.width() * (2 * z - 1) : range.lo + range.width() * z;
}

}  // namespace genbound
