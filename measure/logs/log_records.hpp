#pragma once

#include "io/logs/log_file.hpp"

/// Which records of a log belong to one training. Those of different phases, metrics or runs must
/// never be averaged, nor taken for a resume.
namespace genbound {

/// A record that has a loss.
struct LossRecord {
  /// Its place in the log, from 0.
  std::size_t index;
  double loss;
  double step;
  /// NaN if none is logged.
  double epoch;
  /// Its place on the curve: the step, or an epoch and a fraction where steps start again in each.
  double time = 0;
};
using LossRecords = std::vector<LossRecord>;

/// Keeps the records that meet the conditions, each COLUMN=VALUE. Of several on one column, any
/// will do.
void keep_matching(const LogFile& log, const std::vector<std::string>& conditions,
                   LossRecords& records);

/// Where a column says `train` in some records and `val` or `test` in others, drops the latter.
void keep_training_phase(const LogFile& log, LossRecords& records, std::vector<std::string>& notes);

/// An InputError if some column shows that the records are of several series.
void require_one_series(const LogFile& log, const std::vector<std::string>& conditions,
                        const LossRecords& records);

}  // namespace genbound
