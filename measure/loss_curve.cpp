#include "measure/loss_curve.hpp"

#include <algorithm>
#include <cmath>
#include <regex>
#include <utility>

#include "io/error.hpp"
#include "io/text.hpp"

namespace genbound {
namespace {

using Values = std::vector<std::optional<double>>;

/// In lower case, with `_` between words, and without the run's name that Weights & Biases puts
/// before " - ".
std::string key_of(const std::string& name) {
  const auto dash = name.rfind(" - ");
  std::string key =
      comparable_name(shorten(dash == std::string::npos ? name : name.substr(dash + 3), 200));
  std::replace_if(
      key.begin(), key.end(), [](char c) { return c == '/' || c == '.'; }, '_');
  return key;
}

bool matches(const std::string& name, const char* pattern) {
  return std::regex_search(key_of(name), std::regex(pattern));
}

std::vector<std::string> names_at(const LogFile& log, const std::vector<std::size_t>& columns) {
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const std::size_t column : columns) names.push_back(fmt::format("'{}'", log.names[column]));
  return names;
}

std::optional<std::size_t> find_column(const LogFile& log, const std::string& name) {
  for (const bool whole : {true, false}) {
    std::vector<std::size_t> found;
    for (std::size_t c = 0; c < log.names.size(); ++c) {
      if (whole ? comparable_name(log.names[c]) == comparable_name(name)
                : key_of(log.names[c]) == key_of(name))
        found.push_back(c);
    }
    if (found.size() > 1)
      fail("{}: '{}' could be {}; keep one run to a file, or give the whole name", log.source, name,
           join(names_at(log, found), " or "));
    if (!found.empty()) return found[0];
  }
  return std::nullopt;
}

/// Keeps the columns that pass the test, unless none does.
template <class Test>
void prefer(std::vector<std::size_t>& columns, Test test) {
  if (std::any_of(columns.begin(), columns.end(), test)) std::erase_if(columns, std::not_fn(test));
}

std::size_t training_loss_column(const LogFile& log) {
  std::vector<std::size_t> columns;
  for (std::size_t c = 0; c < log.names.size(); ++c) {
    const bool other = matches(
        log.names[c], "(^|_)(val|valid|validation|eval|test|dev|best|scale|weight)|_(min|max)$");
    if (matches(log.names[c], "loss|^value$") && !other) columns.push_back(c);
  }
  if (find_column(log, "value") && find_column(log, "wall time"))
    return *find_column(log, "value");  // TensorBoard
  if (columns.empty()) {
    fail("{}: no column looks like a training loss; name one with --column: {}", log.source,
         shorten(join(log.names, ", "), 400));
  }
  // A single value is a summary, such as the mean that Hugging Face logs as train_loss at the end.
  prefer(columns, [&](std::size_t c) {
    const Values values = log.values(c);
    return std::count_if(values.begin(), values.end(),
                         [](const auto& x) { return x && !std::isnan(*x); }) > 1;
  });
  prefer(columns, [&](std::size_t c) {
    return matches(log.names[c], "^(train_?|training_)?loss(_epoch|_step)?$");
  });
  prefer(columns, [&](std::size_t c) { return matches(log.names[c], "_epoch$"); });
  if (columns.size() > 1) {
    fail("{}: several columns could be the training loss; choose one with --column: {}", log.source,
         join(names_at(log, columns), ", "));
  }
  return columns[0];
}

std::size_t named_column(const LogFile& log, const std::string& name) {
  if (const auto column = find_column(log, name)) return *column;
  fail("{}: no column '{}'; {}", log.source, name, suggestion(name, log.names));
}

/// The first usual name that every log has; empty if no log has any.
std::string shared_step_column(const std::vector<LogFile>& logs) {
  std::string partial;
  for (const char* name : {"step", "global_step", "trainer/global_step", "train/global_step",
                           "_step", "steps", "iteration", "iter", "epoch", "epochs"}) {
    const auto has_it = [&](const LogFile& log) { return find_column(log, name).has_value(); };
    const auto without = std::find_if_not(logs.begin(), logs.end(), has_it);
    if (without == logs.end()) return name;
    if (partial.empty() && std::any_of(logs.begin(), logs.end(), has_it)) {
      partial = fmt::format("{} has no column '{}', which another log counts its steps in",
                            without->source, name);
    }
  }
  if (!partial.empty()) fail("{}; name a shared one with --step-column", partial);
  return "";
}

/// Where the steps go back, training was resumed from there, and the later records replace the
/// earlier. Records with one step, as when only the epoch is logged, are averaged.
void add_records(LoggedCurve& result, const Values& steps, const Values& losses) {
  std::vector<double>& at = result.curve.steps;
  std::vector<double>& loss = result.curve.losses;
  double repeats = 1;
  std::size_t replaced = 0;
  bool nan_is_blank = false;
  for (std::size_t r = 0; r < losses.size(); ++r) {
    if (!losses[r]) continue;
    if (!steps[r] || !std::isfinite(*steps[r])) {
      fail("{}, record {}: '{}' has a value but '{}' has none", result.source, r + 1, result.column,
           result.step_column);
    }
    if (!std::isfinite(*losses[r])) {
      result.diverged_at = result.diverged_at.value_or(*steps[r]);
      continue;
    }
    nan_is_blank = std::exchange(result.diverged_at, std::nullopt).has_value() || nan_is_blank;
    if (!at.empty() && at.back() == *steps[r]) {
      loss.back() += (*losses[r] - loss.back()) / ++repeats;
      if (at.size() == 1) result.starts_untrained = false;
      continue;
    }
    for (; !at.empty() && at.back() >= *steps[r]; ++replaced) at.pop_back();
    loss.resize(at.size());
    at.push_back(*steps[r]);
    loss.push_back(*losses[r]);
    repeats = 1;
  }
  if (nan_is_blank) {
    result.diverged_at.reset();
    result.notes.emplace_back("it has NaN between finite values, so each NaN is read as a blank");
  }
  if (replaced > 0) {
    result.notes.push_back(fmt::format("its steps go back, so later records replace {}",
                                       counted(replaced, "earlier one")));
  }
}

/// An export may list the newest record first.
void put_in_order(Values& steps, Values& losses) {
  const bool descending = steps.size() > 1 && steps.back() < steps.front() &&
                          std::is_sorted(steps.rbegin(), steps.rend());
  if (!descending) return;
  std::reverse(steps.begin(), steps.end());
  std::reverse(losses.begin(), losses.end());
}

LoggedCurve curve_of(const LogFile& log, const std::string& column_name,
                     const std::string& step_name) {
  const std::size_t column =
      column_name.empty() ? training_loss_column(log) : named_column(log, column_name);
  LoggedCurve result{.source = log.source, .column = log.names[column]};
  Values losses = log.values(column);
  Values steps;
  if (step_name.empty()) {
    for (std::size_t r = 1; r <= losses.size(); ++r) steps.emplace_back(r);
  } else {
    result.step_column = log.names[named_column(log, step_name)];
    steps = log.values(named_column(log, step_name));
  }
  // Epoch 0 is logged after the first epoch; step 0 is the first batch, before any update.
  result.starts_untrained =
      !matches(result.step_column, "epoch") && !matches(result.column, "epoch");
  put_in_order(steps, losses);
  add_records(result, steps, losses);
  if (result.curve.steps.empty()) fail("{}: '{}' has no finite value", log.source, result.column);
  result.starts_untrained = result.starts_untrained && result.curve.steps[0] == 0;
  const double least = *std::min_element(result.curve.losses.begin(), result.curve.losses.end());
  if (least < 0)
    fail("{}: '{}' falls to {}, but REF needs a loss that is never negative", log.source,
         result.column, brief(least));
  return result;
}

}  // namespace

std::vector<LoggedCurve> loss_curves(const std::vector<LogFile>& logs, const std::string& column,
                                     const std::string& step_column) {
  const std::string steps = step_column.empty() ? shared_step_column(logs) : step_column;
  std::vector<LoggedCurve> curves;
  curves.reserve(logs.size());
  for (const LogFile& log : logs) curves.push_back(curve_of(log, column, steps));
  return curves;
}

}  // namespace genbound
