#include "measure/logs/log_divergence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.hpp"
#include "measure/logs/log_columns.hpp"
#include "theory/interval.hpp"

namespace genbound {
namespace {

/// Whether a column ends in NaN or infinity from record `from` on. One that has NaN for blanks, or
/// was never computed, does not count.
bool blows_up(const LogFile& log, std::size_t column, std::size_t from) {
  std::size_t finite = 0;
  std::size_t gaps = 0;
  std::size_t since_finite = 0;
  bool blown = false;
  for (std::size_t r = 0; r < log.records; ++r) {
    const std::string text = log.text(r, column);
    const auto number = spells_nan(text) ? undefined : parse_cell(text, DecimalMark::point);
    if (!number || (r >= from && *number == 0)) continue;
    if (!std::isfinite(*number)) {
      ++since_finite;
      blown = r >= from;
      continue;
    }
    if (r > from) return false;
    ++finite;
    gaps += std::exchange(since_finite, 0);
  }
  return blown && (log_columns::matches(log.names[column], "grad") || 2 * gaps < finite);
}

bool is_real(const LossRecord& record) {
  return std::isfinite(record.loss) && record.loss != 0;
}

/// The zeros beside which a column is not finite, though it is beside nearly every real loss. For
/// a gradient, a blank counts too.
std::vector<LossRecord*> zeros_beside_nan(const LogFile& log, std::size_t column,
                                          LossRecords& records) {
  const bool gradient = log_columns::matches(log.names[column], "grad");
  std::vector<LossRecord*> zeros;
  std::size_t finite = 0;
  std::size_t others = 0;
  for (LossRecord& record : records) {
    const std::string text = log.text(record.index, column);
    const bool nan = spells_nan(text) || (gradient && is_missing(text));
    const auto number = nan ? undefined : parse_cell(text, DecimalMark::point);
    if (is_real(record)) ++(number && std::isfinite(*number) ? finite : others);
    if (record.loss == 0 && number && !std::isfinite(*number)) zeros.push_back(&record);
  }
  return finite > 4 * others ? zeros : std::vector<LossRecord*>();
}

/// Whether a record has nothing that `model` lacks, nor another label: a validation's would.
bool is_of_a_kind(const LogFile& log, std::size_t record, std::size_t model) {
  for (std::size_t c = 0; c < log.names.size(); ++c) {
    const std::string cell = log.text(record, c);
    if (is_missing(cell)) continue;
    const std::string usual = log.text(model, c);
    const bool is_label = std::isalpha(static_cast<unsigned char>(cell[0])) != 0 &&
                          !parse_cell(cell, DecimalMark::point);
    if (is_missing(usual) || (is_label && cell != usual)) return false;
  }
  return true;
}

}  // namespace

void unmask_zeros(const LogFile& log, LossRecords& records, LoggedCurve& curve) {
  const auto is_zero = [](const LossRecord& record) { return record.loss == 0; };
  if (std::none_of(records.begin(), records.end(), is_zero)) return;
  const auto tail = std::find_if(records.rbegin(), records.rend(), is_real).base();
  const auto zero = std::find_if(tail, records.end(), is_zero);
  const bool ends_in_zeros = zero != records.end();
  // A loss may also shrink until it is rounded to 0.
  const bool sudden =
      ends_in_zeros && (tail == records.begin() || std::prev(tail)->loss >= 0.01 * records[0].loss);
  for (std::size_t c = 0; c < log.names.size(); ++c) {
    const std::vector<LossRecord*> masked = zeros_beside_nan(log, c, records);
    for (LossRecord* record : masked) record->loss = undefined;
    if (ends_in_zeros &&
        ((sudden && !masked.empty() && masked.back() >= &*zero) || blows_up(log, c, tail->index))) {
      curve.divergence_sign = fmt::format("is exactly 0 from step {} on, while '{}' is not finite",
                                          brief(zero->time), log.names[c]);
      for (auto record = tail; record != records.end(); ++record) record->loss = undefined;
      return;
    }
    if (masked.empty()) continue;
    curve.notes.push_back(
        fmt::format("left out {} whose loss is exactly 0 while '{}' is not finite",
                    counted(masked.size(), "record"), log.names[c]));
  }
  if (!sudden) return;
  curve.notes.push_back(
      tail == records.begin()
          ? "its loss is exactly 0 throughout, as in a run that diverged"
          : fmt::format("its loss drops from {} to exactly 0 at step {}, as in a run that diverged",
                        brief(std::prev(tail)->loss), brief(zero->time)));
}

void count_blank_end(const LogFile& log, const Conditions& conditions, const LossRecords& records,
                     LoggedCurve& curve) {
  const auto earlier = [](const LossRecord& a, const LossRecord& b) { return a.index < b.index; };
  const bool forwards = std::is_sorted(records.begin(), records.end(), earlier);
  if (curve.diverged_at || !(forwards || std::is_sorted(records.rbegin(), records.rend(), earlier)))
    return;
  const auto losses = log.values(log_columns::named(log, curve.column));
  const std::size_t last = records.back().index;
  const auto blanks_in = [&](std::size_t from, std::size_t to) {
    std::size_t blanks = 0;
    for (std::size_t r = from; r < to; ++r) {
      const bool blank = !std::isfinite(losses[r].value_or(undefined));
      blanks += blank && conditions.met_by(r) && is_of_a_kind(log, r, last) ? 1 : 0;
    }
    return blanks;
  };
  const std::size_t at_end = forwards ? blanks_in(last + 1, log.records) : blanks_in(0, last);
  std::size_t usual = 0;
  for (std::size_t i = 1; i < records.size() && usual < at_end; ++i) {
    const auto [from, to] = std::minmax(records[i - 1].index, records[i].index);
    usual = std::max(usual, blanks_in(from + 1, to));
  }
  if (at_end <= usual) return;
  curve.blank_end = at_end - usual;
  curve.notes.push_back(
      fmt::format("its loss is blank or NaN in {} at the end, as in a run that "
                  "diverged",
                  counted(at_end, "record")));
}

}  // namespace genbound
