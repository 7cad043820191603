#include "measure/logs/log_zeros.hpp"

#include <fmt/format.h>

#include <algorithm>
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

}  // namespace

void unmask_zeros(const LogFile& log, LossRecords& records, LoggedCurve& curve) {
  const auto is_real = [](const LossRecord& r) { return std::isfinite(r.loss) && r.loss != 0; };
  const auto tail = std::find_if(records.rbegin(), records.rend(), is_real).base();
  const auto zero = std::find_if(tail, records.end(), [](const auto& r) { return r.loss == 0; });
  if (zero == records.end()) return;
  for (std::size_t c = 0; c < log.names.size(); ++c) {
    if (!blows_up(log, c, tail->index)) continue;
    curve.divergence_sign = fmt::format("is exactly 0 from step {} on, while '{}' is not finite",
                                        brief(zero->time), log.names[c]);
    for (auto record = tail; record != records.end(); ++record) record->loss = undefined;
    return;
  }
  if (tail == records.begin() || std::prev(tail)->loss < 0.01 * records[0].loss) return;
  curve.notes.push_back(
      fmt::format("its loss drops from {} to exactly 0 at step {}, as in a run that diverged",
                  brief(std::prev(tail)->loss), brief(zero->time)));
}

}  // namespace genbound
