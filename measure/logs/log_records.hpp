#pragma once

#include <map>
#include <set>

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

/// What a cell such as True, no or 1 says.
std::optional<bool> truth_of(const std::string& cell);

/// The first few values of a column in these records, for a message.
std::string values_listed(const LogFile& log, std::size_t column, const LossRecords& records);

/// The user's choice of records, each COLUMN=VALUE. Of several on one column, any will do.
class Conditions {
 public:
  Conditions(LogFile log, const std::vector<std::string>& conditions);

  [[nodiscard]] bool names(std::size_t column) const { return wanted_.contains(column); }
  [[nodiscard]] bool met_by(std::size_t record) const;
  /// It is an error if none is left.
  void keep_matching(LossRecords& records) const;

 private:
  [[nodiscard]] bool met_at(std::size_t record, std::size_t column) const;

  LogFile log_;
  std::map<std::size_t, std::set<std::string>> wanted_;
};

/// Drops the records that a cell marks as a validation's or a test's.
void keep_training_phase(const LogFile& log, std::size_t loss_column, LossRecords& records,
                         std::vector<std::string>& notes);

/// Drops a last record that alone says `mean` or `total`.
void drop_summary(const LogFile& log, LossRecords& records, std::vector<std::string>& notes);

}  // namespace genbound
