#include "deep/sweep/online_summary.hpp"

#include <algorithm>
#include <numeric>

namespace genbound::deep {
namespace {

using Seeds = std::vector<const OnlineRun*>;

Moments over_seeds(const Seeds& seeds, const std::function<double(const OnlineRun&)>& value_of) {
  std::vector<double> values;
  for (const OnlineRun* run : seeds) {
    if (const double value = value_of(*run); std::isfinite(value)) values.push_back(value);
  }
  return Moments::of(values);
}

std::vector<CellStep> steps_over_seeds(const Seeds& seeds) {
  const OnlineRun& any = *seeds.at(0);
  std::vector<CellStep> steps;
  for (std::size_t t = 0; t < any.steps.size(); ++t) {
    const auto accuracy = [&](const OnlineRun& run) { return run.steps.at(t).test.accuracy; };
    steps.push_back({any.steps[t].images, over_seeds(seeds, accuracy)});
    if (t == 0) continue;
    CellStep& step = steps.back();
    step.g_zero_one =
        over_seeds(seeds, [&](const OnlineRun& run) { return run.changes.at(t - 1).g_zero_one; });
    step.g_loss =
        over_seeds(seeds, [&](const OnlineRun& run) { return run.changes.at(t - 1).g_loss; });
    step.bound = any.changes.at(t - 1).bound;
  }
  return steps;
}

/// The first row that has the run's value for each setting that it names.
Parameters row_for_settings(const std::vector<Parameters>& rows, const Parameters& settings) {
  for (const Parameters& row : rows) {
    const auto agrees = [&](const Setting& setting) {
      const Value* named = row.find(setting.name);
      return named == nullptr || *named == setting.value;
    };
    if (std::all_of(settings.begin(), settings.end(), agrees)) return row;
  }
  return {};
}

}  // namespace

std::vector<OnlineCell> online_cells(const Plan& plan, const std::vector<SweepRun>& runs) {
  const std::vector<Parameters> paper = paper_rows(plan);
  std::vector<std::size_t> everything(runs.size());
  std::iota(everything.begin(), everything.end(), 0);
  std::vector<OnlineCell> cells;
  for (const std::vector<std::size_t>& members : by_seed(plan.design, everything)) {
    Seeds done;
    const Parameters* settings = nullptr;
    for (const std::size_t member : members) {
      const SweepRun& run = runs[member];
      if (!run.online || run.online->diverged) continue;
      if (settings == nullptr) settings = &run.settings;
      done.push_back(&*run.online);
    }
    if (settings == nullptr) continue;
    cells.push_back({.members = members,
                     .seeds_done = done.size(),
                     .micro_batch = settings->count("micro-batch"),
                     .parts = settings->count("parts"),
                     .paper = row_for_settings(paper, *settings),
                     .first_test_accuracy = over_seeds(done, &OnlineRun::first_test_accuracy),
                     .test_accuracy = over_seeds(
                         done, [](const OnlineRun& run) { return run.last_test.accuracy; }),
                     .g_zero_one_max = over_seeds(done, &OnlineRun::g_zero_one_max),
                     .g_loss_max = over_seeds(done, &OnlineRun::g_loss_max),
                     .g_zero_one_overall = over_seeds(
                         done, [](const OnlineRun& run) { return run.overall.g_zero_one; }),
                     .steps_above_bound = over_seeds(done, &OnlineRun::steps_above_bound),
                     .steps = steps_over_seeds(done)});
  }
  return cells;
}

}  // namespace genbound::deep
