#pragma once

#include "measure/logs/log_records.hpp"
#include "measure/logs/loss_curve.hpp"

/// Whether a log's first value is the loss before training. REF divides by it, and the mean over a
/// first epoch, taken for it, can make REF several times too large.
namespace genbound {

enum class LogStart {
  trained,
  untrained,
  /// Step 0 of a tracker such as TensorBoard, whose steps are whatever the user counted.
  open,
};

/// What one log shows, from the records of its curve. A reason goes into `start_remark`.
LogStart judge_start(const LogFile& log, const LossRecords& records, LoggedCurve& curve);

/// Settles `starts_untrained` by comparing the logs, the real labels' first: an untrained model
/// does as badly on real labels as on random ones.
void settle_starts(const std::vector<LogStart>& starts, std::vector<LoggedCurve>& curves);

}  // namespace genbound
