#pragma once

#include "measure/logs/log_records.hpp"
#include "measure/logs/loss_curve.hpp"

namespace genbound {

/// Trainers that filter out NaN, as Hugging Face's does, log a loss of exactly 0 in its place.
/// Where a log ends in zeros and shows such a NaN, they become NaN again, and the curve is told
/// why.
void unmask_zeros(const LogFile& log, LossRecords& records, LoggedCurve& curve);

}  // namespace genbound
