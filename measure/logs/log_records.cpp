#include "measure/logs/log_records.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "measure/logs/log_columns.hpp"

namespace genbound {
namespace {

/// One spelling for 1 and 1.0, and for True and true. A double would merge long identifiers.
std::string plain_value(const std::string& cell) {
  const auto number = parse_cell(cell, DecimalMark::point);
  if (number && std::abs(*number) < 0x1p53) return fmt::format("{}", *number);
  return truth_of(cell) ? lower_case(cell) : cell;
}

/// What a column says of each record, by its words or as a flag such as `is_train`. Empty for a
/// column of measurements.
std::vector<LogPhase> phases_by(const LogFile& log, std::size_t column,
                                const LossRecords& records) {
  const LogPhase flagged = log_columns::flagged_phase(log.names[column]);
  std::vector<LogPhase> phases;
  for (const LossRecord& record : records) {
    const std::string cell = log.text(record.index, column);
    const auto truth = flagged == LogPhase::unknown ? std::nullopt : truth_of(cell);
    if (!truth && !is_missing(cell) && parse_cell(cell, DecimalMark::point)) return {};
    const LogPhase if_false =
        flagged == LogPhase::training ? LogPhase::held_out : LogPhase::unknown;
    phases.push_back(truth ? (*truth ? flagged : if_false) : phase_in(cell));
  }
  return phases;
}

/// Whether the loss is the training's by its name, or by a validation loss in the same record. A
/// word such as `eval` there only says what else happened at that step.
bool holds_training_loss(const LogFile& log, std::size_t loss_column, std::size_t record) {
  if (log_columns::phase_of(log.names[loss_column]) == LogPhase::training) return true;
  for (std::size_t c = 0; c < log.names.size(); ++c) {
    if (c != loss_column && !is_missing(log.text(record, c)) &&
        log_columns::phase_of(log.names[c]) == LogPhase::held_out &&
        log_columns::matches(log.names[c], "loss"))
      return true;
  }
  return false;
}

}  // namespace

std::optional<bool> truth_of(const std::string& cell) {
  const std::string word = lower_case(cell);
  if (word == "true" || word == "yes" || word == "1" || word == "1.0") return true;
  if (word == "false" || word == "no" || word == "0" || word == "0.0") return false;
  return std::nullopt;
}

std::string values_listed(const LogFile& log, std::size_t column, const LossRecords& records) {
  constexpr std::size_t most = 6;
  std::set<std::string> values;
  for (const LossRecord& record : records) {
    const std::string value = fmt::format("'{}'", shorten(log.text(record.index, column), 40));
    values.insert(values.size() < most || values.contains(value) ? value : "…");
  }
  return join({values.begin(), values.end()}, ", ");
}

Conditions::Conditions(LogFile log, const std::vector<std::string>& conditions)
    : log_(std::move(log)) {
  for (const std::string& condition : conditions) {
    const auto sign = condition.find('=');
    if (sign == std::string::npos) fail("--where is '{}', but must be COLUMN=VALUE", condition);
    wanted_[log_columns::named(log_, condition.substr(0, sign))].insert(
        plain_value(std::string(trim(std::string_view(condition).substr(sign + 1)))));
  }
}

bool Conditions::met_at(std::size_t record, std::size_t column) const {
  return wanted_.at(column).contains(plain_value(log_.text(record, column)));
}

bool Conditions::met_by(std::size_t record) const {
  return std::all_of(wanted_.begin(), wanted_.end(),
                     [&](const auto& wanted) { return met_at(record, wanted.first); });
}

void Conditions::keep_matching(LossRecords& records) const {
  for (const auto& wanted : wanted_) {
    const std::size_t column = wanted.first;
    const std::string present = values_listed(log_, column, records);
    std::erase_if(records, [&](const LossRecord& record) { return !met_at(record.index, column); });
    if (records.empty()) {
      fail("{}: no record with a loss meets --where; its '{}' is {}", log_.source,
           log_.names[column], present);
    }
  }
}

void keep_training_phase(const LogFile& log, std::size_t loss_column, LossRecords& records,
                         std::vector<std::string>& notes) {
  for (std::size_t c = 0; c < log.names.size(); ++c) {
    const std::string& name = log.names[c];
    const std::vector<LogPhase> phases = phases_by(log, c, records);
    const bool has_training = std::count(phases.begin(), phases.end(), LogPhase::training) > 0;
    LossRecords kept;
    LossRecords held_out;
    for (std::size_t i = 0; i < phases.size(); ++i)
      (phases[i] == LogPhase::held_out ? held_out : kept).push_back(records[i]);
    if (held_out.empty() && !has_training) continue;
    const log_columns::Role role = log_columns::role_of(name);
    if (kept.empty()) {
      if (role != log_columns::Role::phase && !log_columns::matches(name, "dataset")) continue;
      notes.push_back(fmt::format("its '{}' is always {}, but REF needs the training loss", name,
                                  values_listed(log, c, records)));
      continue;
    }
    // With no word for training, `test` may be a run's name, and `valid` most records' status.
    if (!has_training && (role == log_columns::Role::run ||
                          (role != log_columns::Role::phase && held_out.size() > kept.size()) ||
                          holds_training_loss(log, loss_column, held_out.back().index)))
      continue;
    if (!held_out.empty()) {
      notes.push_back(fmt::format("left out {} whose '{}' is {}",
                                  counted(held_out.size(), "record"), name,
                                  values_listed(log, c, held_out)));
    }
    records = std::move(kept);
    const std::string last = log.text(records.back().index, c);
    if (has_training && role == log_columns::Role::phase && !is_missing(last) && !truth_of(last) &&
        phase_in(last) != LogPhase::training) {
      notes.push_back(
          fmt::format("its last record's '{}' is '{}'; if that is no training, choose with --where",
                      name, shorten(last, 40)));
    }
  }
}

void drop_summary(const LogFile& log, LossRecords& records, std::vector<std::string>& notes) {
  const std::set<std::string> words{"mean", "average", "avg", "total", "sum"};
  for (std::size_t c = 0; c < log.names.size() && records.size() > 1; ++c) {
    const std::string last = log.text(records.back().index, c);
    const auto says_it = [&](const LossRecord& r) { return log.text(r.index, c) == last; };
    if (!words.contains(lower_case(last)) ||
        std::any_of(records.begin(), records.end() - 1, says_it))
      continue;
    notes.push_back(
        fmt::format("left out the last record, whose '{}' is '{}'", log.names[c], last));
    return records.pop_back();
  }
}

}  // namespace genbound
