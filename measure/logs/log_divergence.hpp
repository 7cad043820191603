#pragma once

#include "measure/logs/log_records.hpp"
#include "measure/logs/loss_curve.hpp"

/// A diverged run whose log does not say NaN.
namespace genbound {

/// Trainers that filter out NaN, as Hugging Face's does, log a loss of exactly 0 in its place.
/// Zeros that stand beside such a NaN become NaN again. If the log ends in them, the curve is told
/// why.
void unmask_zeros(const LogFile& log, LossRecords& records, LoggedCurve& curve);

/// pandas saves NaN as a blank, so the records go on while the loss stops. Counts those at the end,
/// less the longest such gap among the finite `records`, and notes them.
void count_blank_end(const LogFile& log, const Conditions& conditions, const LossRecords& records,
                     LoggedCurve& curve);

}  // namespace genbound
