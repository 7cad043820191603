#pragma once

#include "io/logs/log_file.hpp"
#include "measure/logs/log_phase.hpp"

/// What a training log's columns hold, by their names.
namespace genbound::log_columns {

/// Whether the regular expression is found in the name, once that is in lower case, with `_`
/// between words, and without the run's name that Weights & Biases puts before " - ".
bool matches(const std::string& name, const char* pattern);

/// What a column would tell apart, by its name.
enum class Role {
  unknown,
  /// It moves on inside one series, as a batch's number does.
  counter,
  run,
  phase,
  /// A part of one training, such as a worker or a task.
  share,
  /// It may differ between runs, or follow a schedule within one.
  setting,
};
Role role_of(const std::string& name);

/// The phase that a column is of, as `val_loss` is.
LogPhase phase_of(const std::string& name);
/// The phase that a column such as `is_train` says true or false of.
LogPhase flagged_phase(const std::string& name);

std::optional<std::size_t> find(const LogFile& log, const std::string& name);
/// As `find`, but a missing column is an error.
std::size_t named(const LogFile& log, const std::string& name);

/// The losses that are not a validation's or a test's.
std::vector<std::size_t> training_losses(const LogFile& log);
/// The one of those to use. It is an error if there is none, or a choice; a doubt is noted.
std::size_t training_loss(const LogFile& log, std::vector<std::string>& notes);

/// The first usual name of a step that every log has; empty if no log has any.
std::string shared_step(const std::vector<LogFile>& logs);

/// A log with a record for each value, as `step,tag,value`, gains a column for each tag.
LogFile with_column_per_metric(const LogFile& log);

}  // namespace genbound::log_columns
