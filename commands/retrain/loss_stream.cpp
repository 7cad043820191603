#include "commands/retrain/loss_stream.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace genbound::commands {
namespace {

std::vector<double> checked_losses(const Table& table, const std::string& name, Interval range) {
  const std::size_t column = table.column(name);
  std::vector<double> losses = table.numbers(column);
  for (std::size_t row = 0; row < losses.size(); ++row) {
    if (!std::isnan(losses[row]) && !range.contains(losses[row])) {
      fail("{}: {} is outside [{}, {}]; give the loss's limits with --min and --max",
           table.place(row, column), exact_text(losses[row]), exact_text(range.lo),
           exact_text(range.hi));
    }
  }
  return losses;
}

}  // namespace

bool LossStream::is_in(const Table& table) const {
  return (label.empty() || table.find(label)) &&
         std::all_of(columns.begin(), columns.end(),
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

double LossStream::in_unit_range(double loss, double candidate) const {
  const double r = range.width();
  return is_paired() ? (loss - candidate + r) / (2 * r) : (loss - range.lo) / r;
}

double LossStream::in_loss_units(double z) const {
  return is_paired() ? range.width() * (2 * z - 1) : range.lo + range.width() * z;
}

LossReader::LossReader(LossStream stream) : stream_(std::move(stream)) {
  if (!(stream_.range.width() > 0)) fail("--min must be under --max");
  if (stream_.label.empty()) return;
  for (const std::string& name : stream_.columns)
    classes_.emplace_back(name, stream_.label, stream_.match_case);
}

std::vector<double> LossReader::losses(const Table& table, std::size_t model) {
  if (!classes_.empty()) return classes_[model].of(table);
  std::vector<double> losses = checked_losses(table, stream_.columns[model], stream_.range);
  if (stream_.correct) {
    for (double& loss : losses) loss = 1 - loss;
  }
  return losses;
}

void LossReader::refuse_gap(const Table& table, std::size_t row, std::size_t model) const {
  const bool classes = !classes_.empty();
  fail("{}: the {} is missing{}",
       table.place(row, table.column(classes ? stream_.label : stream_.columns[model])),
       classes ? "class" : "loss",
       stream_.skips_missing ? ", but the other model's is not"
                             : "; if its label has not arrived yet, add --skip-missing");
}

std::vector<double> LossReader::values(const Table& table) {
  const bool paired = stream_.is_paired();
  std::vector<double> z = losses(table, 0);
  const std::vector<double> candidate = paired ? losses(table, 1) : std::vector<double>{};
  for (std::size_t row = 0; row < z.size(); ++row) {
    const bool missing = std::isnan(z[row]);
    // One model's gap beside the other's loss is that model's failure, not a late label.
    const bool lone_gap = paired && missing != std::isnan(candidate[row]);
    if (lone_gap || (missing && !stream_.skips_missing)) refuse_gap(table, row, missing ? 0 : 1);
    z[row] = stream_.in_unit_range(z[row], paired ? candidate[row] : 0);
  }
  return z;
}

void LossReader::require_shared_classes(const std::string& source) const {
  for (const ClassErrors& model : classes_) model.require_shared_class(source);
}

std::vector<std::string> LossReader::notes() const {
  std::vector<std::string> all;
  for (const ClassErrors& model : classes_) {
    for (std::string& note : model.notes()) all.push_back(std::move(note));
  }
  return all;
}

}  // namespace genbound::commands
