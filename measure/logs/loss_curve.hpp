#pragma once

#include "io/logs/log_file.hpp"
#include "measure/curve.hpp"

namespace genbound {

/// The training loss that a log holds.
struct LoggedCurve {
  std::string source;
  std::string column;
  /// Empty if the records are simply counted.
  std::string step_column;
  Curve curve;
  /// Whether its first value is the loss before any training.
  bool starts_untrained = false;
  /// The step from which on the loss is NaN or infinite.
  std::optional<double> diverged_at;
  std::vector<std::string> notes;
  /// Why its first value is not the loss before training, or what is in doubt if it is.
  std::string start_remark;
  /// What shows the divergence, if not the loss's own NaN.
  std::string divergence_sign;
  /// Whether each value is the loss of one minibatch.
  bool single_batches = false;
  /// How many records at the end lack a loss, beyond the log's usual gaps.
  std::size_t blank_end = 0;
};

/// Finds each log's training loss, or the column that the user names, and a way of counting steps
/// that all the logs share. Where that leaves a choice, it is an InputError that lists the columns.
/// Only records that meet the `conditions`, each COLUMN=VALUE, are used.
std::vector<LoggedCurve> loss_curves(const std::vector<LogFile>& logs, const std::string& column,
                                     const std::string& step_column,
                                     const std::vector<std::string>& conditions = {});

}  // namespace genbound
