#pragma once

#include "measure/logs/log_records.hpp"
#include "measure/logs/loss_curve.hpp"

namespace genbound {

/// An InputError if a column shows that the records are of several runs, phases or metrics. Where
/// one training could have left the same marks, the curve gets a note instead.
void require_one_series(const LogFile& log, const std::vector<std::string>& conditions,
                        const LossRecords& records, LoggedCurve& curve);

}  // namespace genbound
