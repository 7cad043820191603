#include "measure/logs/log_ref.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace genbound {
namespace {

bool ends_sooner(const LoggedCurve& a, const LoggedCurve& b) {
  return a.curve.steps.back() < b.curve.steps.back();
}

/// The last step at which every log has a value. If they log at different steps, so that none of
/// the later half is shared, it is the step at which the shortest ends.
double shared_step(const std::vector<LoggedCurve>& curves) {
  const LoggedCurve& shortest = *std::min_element(curves.begin(), curves.end(), ends_sooner);
  const std::vector<double>& steps = shortest.curve.steps;
  for (const LoggedCurve& log : curves) {
    if (log.curve.steps[0] <= steps.back()) continue;
    fail("the logs share no step: {} ends at {}, and {} starts at {}", shortest.source,
         brief(steps.back()), log.source, brief(log.curve.steps[0]));
  }
  for (std::size_t i = steps.size(); i-- > steps.size() / 2;) {
    const auto has_it = [&](const LoggedCurve& log) {
      return std::binary_search(log.curve.steps.begin(), log.curve.steps.end(), steps[i]);
    };
    if (std::all_of(curves.begin(), curves.end(), has_it)) return steps[i];
  }
  return steps.back();
}

/// A loss that rises at many of its recent steps is a noisy estimate. Its last tenth is averaged.
std::size_t values_to_average(std::span<const double> losses) {
  constexpr std::size_t fewest_to_judge = 20;
  if (losses.size() < fewest_to_judge) return 1;
  const auto recent = losses.last(losses.size() / 2);
  std::size_t rises = 0;
  for (std::size_t i = 1; i < recent.size(); ++i) rises += recent[i] > recent[i - 1] ? 1 : 0;
  return 5 * rises < recent.size() ? 1 : std::clamp<std::size_t>(losses.size() / 10, 3, 200);
}

LogReading read_at(const LoggedCurve& log, double step, const LogOptions& options) {
  const auto& [steps, all] = log.curve;
  const auto count =
      static_cast<std::size_t>(std::upper_bound(steps.begin(), steps.end(), step) - steps.begin());
  const bool has_initial =
      (log.starts_untrained && !options.first_is_trained) || options.first_is_initial;
  if (has_initial && count == 1)
    fail("{}: no loss is logged after step {} that all logs reach", log.source, brief(steps[0]));
  const auto losses = std::span(all).first(count).subspan(has_initial ? 1 : 0);
  const auto window =
      losses.last(std::min(options.smooth.value_or(values_to_average(losses)), losses.size()));
  const double final =
      std::accumulate(window.begin(), window.end(), 0.0) / static_cast<double>(window.size());
  LogReading reading{
      {has_initial ? all[0] : undefined, final}, window.size(), steps[count - 1], log.notes};
  if (has_initial && !options.first_is_initial && !log.start_remark.empty())
    reading.notes.push_back(log.start_remark);
  constexpr std::size_t enough_batches = 20;
  if (log.single_batches && window.size() < enough_batches) {
    reading.notes.push_back(fmt::format(
        "its final loss is that of {}, which can be far from the loss on all the data; log each "
        "epoch's mean (in Lightning, on_epoch=True), or average more values with --smooth",
        window.size() == 1 ? "one minibatch" : fmt::format("only {} minibatches", window.size())));
  }
  return reading;
}

/// Comparing just before a run blew up would hide that it did.
void require_no_divergence(const std::vector<LoggedCurve>& curves) {
  // One last record without a loss may be a closing evaluation's.
  const auto stops = [](const LoggedCurve& log) { return log.blank_end > 1; };
  double reached = infinity;
  for (const LoggedCurve& log : curves) {
    if (!log.diverged_at && !stops(log)) reached = std::min(reached, log.curve.steps.back());
  }
  for (const LoggedCurve& log : curves) {
    if (stops(log) && log.curve.steps.back() < reached && reached < infinity) {
      fail(
          "{}: '{}' is blank or NaN after step {}, though its records go on, and so does another "
          "log's loss: that run diverged. If it did not, remove those records",
          log.source, log.column, brief(log.curve.steps.back()));
    }
    if (!log.diverged_at || *log.diverged_at > reached) continue;
    if (!log.divergence_sign.empty())
      fail("{}: '{}' {}: that run diverged", log.source, log.column, log.divergence_sign);
    fail("{}: '{}' is not finite from step {} on: that run diverged", log.source, log.column,
         brief(*log.diverged_at));
  }
}

/// The shortest log decides where all are read, so it is named if that leaves out much of another.
void note_early_end(const std::vector<LoggedCurve>& curves, LogRef& result) {
  const auto [shortest, longest] = std::minmax_element(curves.begin(), curves.end(), ends_sooner);
  const std::vector<double>& steps = longest->curve.steps;
  const double end = shortest->curve.steps.back();
  if (steps.back() - end <= 0.1 * (steps.back() - steps.front())) return;
  result.readings[static_cast<std::size_t>(shortest - curves.begin())].notes.push_back(fmt::format(
      "its loss ends at step {}, while that of {} goes on to {}; what follows is not used",
      brief(end), longest->source, brief(steps.back())));
}

}  // namespace

LogRef ref_from_logs(const std::vector<LoggedCurve>& curves, const LogOptions& options) {
  LogRef result{.step = shared_step(curves)};
  require_no_divergence(curves);
  std::vector<LossChange> losses;
  for (const LoggedCurve& log : curves) {
    losses.push_back(result.readings.emplace_back(read_at(log, result.step, options)).losses);
    if (!std::isnan(losses.back().initial) || !result.no_initial_loss.empty()) continue;
    const std::string reason =
        log.starts_untrained ? "--first-is-trained says so" : log.start_remark;
    result.no_initial_loss = fmt::format("{} does not hold the loss before training{}{}",
                                         log.source, reason.empty() ? "" : ": ", reason);
  }
  note_early_end(curves, result);
  result.ref = ref_complexity(losses[0], std::span(losses).subspan(1));
  return result;
}

}  // namespace genbound
