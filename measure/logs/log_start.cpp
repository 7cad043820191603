#include "measure/logs/log_start.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "measure/logs/log_columns.hpp"

namespace genbound {
namespace {

/// First losses agree if they are this close, which leaves room for one minibatch's noise. To take
/// such values for initial ones by mistake moves REF from `ref_no_init` by no more than this.
constexpr double agreeing_share = 0.05;

/// TensorBoard, Weights & Biases and MLflow.
bool is_from_tracker(const LogFile& log) {
  return std::any_of(log.names.begin(), log.names.end(), [](const std::string& name) {
    return name.find(" - ") != std::string::npos ||
           log_columns::matches(name, "^(_step|_runtime|_timestamp|wall_time|(metric_)?value)$");
  });
}

/// Advice, if another training loss has a value at step 0.
std::string column_with_step_zero(const LogFile& log, const LoggedCurve& curve) {
  if (curve.step_column.empty() || log_columns::matches(curve.step_column, "epoch")) return "";
  const auto steps = log.values(log_columns::named(log, curve.step_column));
  for (const std::size_t c : log_columns::training_losses(log)) {
    if (log.names[c] == curve.column || log_columns::matches(log.names[c], "epoch")) continue;
    for (std::size_t r = 0; r < steps.size(); ++r) {
      if (steps[r] != 0 || !parse_cell(log.text(r, c), DecimalMark::point)) continue;
      return fmt::format("; '{}' has a value at step 0, and {} uses it", log.names[c],
                         shell_command({"--column", log.names[c]}));
    }
  }
  return "";
}

}  // namespace

LogStart judge_start(const LogFile& log, const LossRecords& records, LoggedCurve& curve) {
  const LossRecord& first = records[0];
  const auto trained = [&](const std::string& reason) {
    curve.start_remark = reason + column_with_step_zero(log, curve);
    return LogStart::trained;
  };
  if (first.step != 0) {
    return trained(fmt::format("it starts at {} {}",
                               curve.step_column.empty() ? "record" : lower_case(curve.step_column),
                               brief(first.step)));
  }
  // Epoch 0 is logged after the first epoch; step 0 is the first batch, before any update.
  const bool averaged = records.size() > 1 && records[1].time == first.time;
  if (averaged || log_columns::matches(curve.step_column, "epoch") ||
      log_columns::matches(curve.column, "epoch"))
    return trained("its first value is a mean over the first epoch or step");
  if (first.epoch > 1) return trained(fmt::format("it starts in epoch {}", brief(first.epoch)));
  const auto counts_epochs = [&](const LossRecord& r) { return r.step == r.epoch - first.epoch; };
  if (std::all_of(records.begin(), records.end(), counts_epochs))
    return trained("its steps count epochs, so step 0 is a mean over the first epoch");
  const bool counts_batches = records.size() > 1 && records[1].epoch - first.epoch < 1;
  return counts_batches || !is_from_tracker(log) ? LogStart::untrained : LogStart::open;
}

void settle_starts(const std::vector<LogStart>& starts, std::vector<LoggedCurve>& curves) {
  const double real = curves[0].curve.losses[0];
  double random = 0;
  for (std::size_t i = 1; i < curves.size(); ++i)
    random += curves[i].curve.losses[0] / static_cast<double>(curves.size() - 1);
  const bool agree = std::abs(real - random) <= agreeing_share * random;
  const std::string losses = fmt::format(
      "the first loss is {} on the real labels and {} on random ones", brief(real), brief(random));
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const bool open = starts[i] == LogStart::open;
    curves[i].starts_untrained = starts[i] == LogStart::untrained || (open && agree);
    if (open && !agree)
      curves[i].start_remark = "a tracker's step 0 is often a trained epoch, and " + losses;
  }
  const auto untrained = [](const LoggedCurve& curve) { return curve.starts_untrained; };
  if (!std::all_of(curves.begin(), curves.end(), untrained)) return;
  if (agree && starts[0] == LogStart::untrained) return;
  curves[0].start_remark = fmt::format(
      "step 0 is taken for the loss before training, {} {}; if it follows a first epoch, add "
      "--first-is-trained",
      agree ? "since" : "although", losses);
}

}  // namespace genbound
