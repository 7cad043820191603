#include "measure/logs/loss_curve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "measure/logs/log_columns.hpp"
#include "measure/logs/log_divergence.hpp"
#include "measure/logs/log_records.hpp"
#include "measure/logs/log_series.hpp"
#include "measure/logs/log_start.hpp"
#include "theory/interval.hpp"

namespace genbound {
namespace {

using Values = std::vector<std::optional<double>>;

/// One log on the way to its curve.
struct Draft {
  LogFile log;
  LossRecords records;
  std::string epoch_column;
  LoggedCurve result;
};

/// Each record's epoch, written 3 or 3/10. The column only gives evidence, so no text is an error.
void add_epochs(Draft& draft) {
  for (const char* name : {"epoch", "epochs", "train/epoch", "ep", "epoch_idx", "current_epoch"}) {
    const auto column = log_columns::find(draft.log, name);
    if (!column || draft.log.names[*column] == draft.result.step_column) continue;
    draft.epoch_column = draft.log.names[*column];
    for (LossRecord& record : draft.records) {
      const std::string text = draft.log.text(record.index, *column);
      const auto epoch = parse_cell(text.substr(0, text.find('/')), DecimalMark::unknown);
      record.epoch = epoch && std::isfinite(*epoch) ? *epoch : undefined;
    }
    return;
  }
}

Draft draft_of(const LogFile& log, const std::string& column_name, const std::string& step_name,
               const std::vector<std::string>& conditions) {
  Draft draft{.log = log, .result = {.source = log.source, .notes = log.notes}};
  const std::size_t column = column_name.empty()
                                 ? log_columns::training_loss(log, draft.result.notes)
                                 : log_columns::named(log, column_name);
  draft.result.column = log.names[column];
  const Values losses = log.values(column);
  for (std::size_t r = 0; r < losses.size(); ++r) {
    if (losses[r]) draft.records.push_back({r, *losses[r], static_cast<double>(r + 1), undefined});
  }
  if (draft.records.empty()) fail("{}: '{}' has no finite value", log.source, log.names[column]);
  const std::size_t all = draft.records.size();
  Conditions(log, conditions).keep_matching(draft.records);
  keep_training_phase(log, column, draft.records, draft.result.notes);
  drop_summary(log, draft.records, draft.result.notes);
  if (step_name.empty()) {
    for (std::size_t i = 0; draft.records.size() < all && i < draft.records.size(); ++i)
      draft.records[i].step = static_cast<double>(i + 1);
    return draft;
  }
  const std::size_t step_column = log_columns::named(log, step_name);
  draft.result.step_column = log.names[step_column];
  const Values steps = log.values(step_column);
  for (LossRecord& record : draft.records) {
    record.step = steps[record.index].value_or(undefined);
    if (std::isfinite(record.step)) continue;
    fail("{}, record {}: '{}' has a value but '{}' has none", log.source, record.index + 1,
         draft.result.column, draft.result.step_column);
  }
  add_epochs(draft);
  return draft;
}

/// An export may list the newest record first, or have no order. A resume would repeat a step.
void put_in_order(Draft& draft) {
  LossRecords& records = draft.records;
  const auto earlier = [](const LossRecord& a, const LossRecord& b) {
    return a.epoch < b.epoch || (!(a.epoch > b.epoch) && a.step < b.step);
  };
  if (earlier(records.back(), records.front()) &&
      std::is_sorted(records.rbegin(), records.rend(), earlier))
    return std::reverse(records.begin(), records.end());
  std::size_t falls = 0;
  for (std::size_t i = 1; i < records.size(); ++i)
    falls += earlier(records[i], records[i - 1]) ? 1 : 0;
  if (falls < 2) return;
  LossRecords sorted = records;
  std::sort(sorted.begin(), sorted.end(),
            [](const LossRecord& a, const LossRecord& b) { return a.step < b.step; });
  const auto same = [](const LossRecord& a, const LossRecord& b) { return a.step == b.step; };
  if (std::adjacent_find(sorted.begin(), sorted.end(), same) != sorted.end()) return;
  records = std::move(sorted);
  draft.result.notes.emplace_back("its records are out of order, so they were sorted by step");
}

/// Whether the step ever falls, or mostly stays, where the epoch rises.
bool steps_restart_each_epoch(const Draft& draft) {
  std::size_t new_epochs = 0;
  std::size_t stays = 0;
  for (std::size_t i = 1; i < draft.records.size(); ++i) {
    const LossRecord& before = draft.records[i - 1];
    if (!(draft.records[i].epoch >= before.epoch + 1)) continue;
    if (draft.records[i].step < before.step) return true;
    ++new_epochs;
    stays += draft.records[i].step == before.step ? 1 : 0;
  }
  return 2 * stays > new_epochs;
}

/// Steps that count within an epoch become fractions of one, of the same size in every log.
void count_in_epochs(std::vector<Draft>& drafts) {
  double steps_in_epoch = 1;
  for (const Draft& draft : drafts) {
    for (const LossRecord& record : draft.records)
      steps_in_epoch = std::max(steps_in_epoch, record.step + 1);
  }
  for (Draft& draft : drafts) {
    for (LossRecord& record : draft.records) {
      if (std::isnan(record.epoch)) {
        fail("{}, record {}: '{}' starts again in each epoch, but this record has no epoch",
             draft.log.source, record.index + 1, draft.result.step_column);
      }
      record.time = record.epoch + record.step / steps_in_epoch;
    }
  }
}

/// MLflow and TensorBoard log step 0 wherever none is given.
bool has_no_real_steps(const Draft& draft) {
  const auto at_zero = [](const LossRecord& record) { return record.step == 0; };
  return draft.records.size() > 1 && !log_columns::matches(draft.result.step_column, "epoch") &&
         std::all_of(draft.records.begin(), draft.records.end(), at_zero);
}

void count_in_records(std::vector<Draft>& drafts) {
  for (Draft& draft : drafts) {
    if (draft.records.back().step != 0) {
      fail("{} counts steps, but another log has step 0 in every record; give each its steps",
           draft.log.source);
    }
    draft.result.notes.push_back(
        fmt::format("its '{}' is always 0, so its records are counted in their order",
                    std::exchange(draft.result.step_column, "")));
    double count = 0;
    for (LossRecord& record : draft.records) record.time = record.step = ++count;
  }
}

bool header_between(const LogFile& log, const LossRecord& a, const LossRecord& b) {
  const auto next = std::upper_bound(log.header_repeats.begin(), log.header_repeats.end(), a.index);
  return next != log.header_repeats.end() && *next <= b.index;
}

/// A log that goes back to its first step holds another run, which is no resume. Returns whether
/// the run that is kept starts afresh.
bool keep_last_run(Draft& draft) {
  LossRecords& records = draft.records;
  std::size_t start = 0;
  for (std::size_t i = 1; i < records.size(); ++i) {
    const bool breaks = records[i].time < records[i - 1].time ||
                        header_between(draft.log, records[i - 1], records[i]);
    if (breaks && records[i].time <= records[start].time) start = i;
  }
  if (draft.result.step_column.empty() && !draft.log.header_repeats.empty()) {
    draft.result.notes.emplace_back(
        "its header is repeated, and it has no steps: it is read as one run, but may hold a "
        "second");
  }
  if (start == 0) return true;
  draft.result.notes.push_back(fmt::format(
      "'{}' starts again at record {}, as in a second run or stage, or a count within each epoch; "
      "only the records from there on are used",
      draft.result.step_column, records[start].index + 1));
  // A fresh start is as bad as the first was. A further stage is not.
  const bool afresh = records[start].loss >= 0.95 * records[0].loss;
  records.erase(records.begin(), records.begin() + static_cast<std::ptrdiff_t>(start));
  return afresh;
}

/// Where the steps go back, training was resumed from there, and the later records replace the
/// earlier. Records with one step, as when only the epoch is logged, are averaged.
void add_records(Draft& draft) {
  LoggedCurve& result = draft.result;
  std::vector<double>& at = result.curve.steps;
  std::vector<double>& loss = result.curve.losses;
  double repeats = 1;
  std::size_t replaced = 0;
  bool averaged = false;
  bool nan_is_blank = false;
  const LossRecord* previous = nullptr;
  for (const LossRecord& record : draft.records) {
    if (!std::isfinite(record.loss)) {
      result.diverged_at = result.diverged_at.value_or(record.time);
      continue;
    }
    nan_is_blank = std::exchange(result.diverged_at, std::nullopt).has_value() || nan_is_blank;
    const LossRecord* before = std::exchange(previous, &record);
    if (before != nullptr && before->time == record.time &&
        !header_between(draft.log, *before, record)) {
      loss.back() += (record.loss - loss.back()) / ++repeats;
      averaged = true;
      continue;
    }
    for (; !at.empty() && at.back() >= record.time; ++replaced) at.pop_back();
    loss.resize(at.size());
    at.push_back(record.time);
    loss.push_back(record.loss);
    repeats = 1;
  }
  if (nan_is_blank && result.divergence_sign.empty()) {
    result.diverged_at.reset();
    result.notes.emplace_back("it has NaN between finite values, so each NaN is read as a blank");
  }
  if (replaced > 0) {
    result.notes.push_back(fmt::format("its steps go back, so later records replace {}",
                                       counted(replaced, "earlier one")));
  }
  if (averaged) {
    result.notes.push_back(fmt::format(
        "records with the same '{}' are averaged, as batches of one training; if they are of "
        "different phases or runs, choose with --where",
        result.step_column));
  }
}

/// Lightning logs the one minibatch at steps n − 1, 2n − 1, …, where n is 50 by default; a resumed
/// log has only the later ones. A mean over each epoch has such steps too, but one to an epoch.
bool logs_single_batches(const Draft& draft) {
  if (log_columns::matches(draft.result.column, "epoch")) return false;
  if (log_columns::matches(draft.result.column, "_step$|batch")) return true;
  const LossRecords& records = draft.records;
  std::int64_t stride = 0;
  for (const LossRecord& record : records) {
    if (record.step != std::floor(record.step) || std::abs(record.step) > 0x1p53) return false;
    stride = std::gcd(stride, static_cast<std::int64_t>(record.step) + 1);
  }
  const bool every_step =
      records[0].step == 0 && records.back().step + 1 == static_cast<double>(records.size());
  if (stride < 2 && !every_step) return false;
  const bool once_an_epoch = std::all_of(records.begin(), records.end(), [&](const LossRecord& r) {
    return r.step - records[0].step == (r.epoch - records[0].epoch) * static_cast<double>(stride);
  });
  return stride == 50 || (!std::isnan(records[0].epoch) && !once_an_epoch);
}

void check_curve(const LoggedCurve& result) {
  const std::vector<double>& losses = result.curve.losses;
  if (losses.empty() && !result.divergence_sign.empty())
    fail("{}: '{}' {}: that run diverged", result.source, result.column, result.divergence_sign);
  if (losses.empty()) fail("{}: '{}' has no finite value", result.source, result.column);
  const double least = *std::min_element(losses.begin(), losses.end());
  if (least < 0)
    fail("{}: '{}' falls to {}, but REF needs a loss that is never negative", result.source,
         result.column, brief(least));
}

}  // namespace

std::vector<LoggedCurve> loss_curves(const std::vector<LogFile>& logs, const std::string& column,
                                     const std::string& step_column,
                                     const std::vector<std::string>& conditions) {
  const std::string steps = step_column.empty() ? log_columns::shared_step(logs) : step_column;
  std::vector<Draft> drafts;
  drafts.reserve(logs.size());
  for (const LogFile& log : logs) {
    Draft& draft = drafts.emplace_back(
        draft_of(log_columns::with_column_per_metric(log), column, steps, conditions));
    put_in_order(draft);
    for (LossRecord& record : draft.records) record.time = record.step;
  }
  const bool in_epochs = std::any_of(drafts.begin(), drafts.end(), steps_restart_each_epoch);
  if (in_epochs) {
    count_in_epochs(drafts);
  } else if (std::any_of(drafts.begin(), drafts.end(), has_no_real_steps)) {
    count_in_records(drafts);
  }
  std::vector<LoggedCurve> curves;
  std::vector<LogStart> starts;
  for (Draft& draft : drafts) {
    require_one_series(draft.log, conditions, draft.records, draft.result);
    const bool afresh = keep_last_run(draft);
    unmask_zeros(draft.log, draft.records, draft.result);
    add_records(draft);
    check_curve(draft.result);
    std::erase_if(draft.records, [](const LossRecord& r) { return !std::isfinite(r.loss); });
    count_blank_end(draft.log, Conditions(draft.log, conditions), draft.records, draft.result);
    draft.result.single_batches = logs_single_batches(draft);
    starts.push_back(afresh ? judge_start(draft.log, draft.records, draft.result)
                            : LogStart::trained);
    if (!afresh) draft.result.start_remark = "its last run starts from a trained model";
    if (in_epochs) draft.result.step_column = draft.epoch_column;
    curves.push_back(std::move(draft.result));
  }
  if (!curves.empty()) settle_starts(starts, curves);
  return curves;
}

}  // namespace genbound
