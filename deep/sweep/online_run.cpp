#include "deep/sweep/online_run.hpp"

#include <algorithm>

#include "theory/hoeffding.hpp"

namespace genbound::deep {
namespace {

RiskChange change_between(const OnlineStep& old, const OnlineStep& next) {
  const auto g = [&](double Performance::*risk) {
    return std::abs(old.noisy_test.*risk - next.noisy_test.*risk) -
           std::abs(old.train.*risk - next.train.*risk);
  };
  const auto deviation = [](const OnlineStep& step) {
    return hoeffding::deviation(static_cast<double>(step.images), corollary_delta);
  };
  // An error and an accuracy have the same differences.
  return {.g_zero_one = g(&Performance::accuracy),
          .g_loss = g(&Performance::loss),
          .bound = deviation(old) + deviation(next)};
}

}  // namespace

OnlineRun online_run_of(std::vector<OnlineStep> steps, std::size_t parts) {
  steps.resize(std::min(steps.size(), parts + 1));
  OnlineRun run{.diverged = steps.size() <= parts, .steps = steps};
  for (std::size_t t = 1; t < steps.size(); ++t) {
    run.changes.push_back(change_between(steps[t - 1], steps[t]));
  }
  if (run.diverged) return run;

  run.first_test_accuracy = steps.front().test.accuracy;
  run.last_train = steps.back().train;
  run.last_test = steps.back().test;
  run.overall = change_between(steps.front(), steps.back());
  run.g_zero_one_max = run.g_loss_max = -infinity;
  run.steps_above_bound = 0;
  for (const RiskChange& change : run.changes) {
    run.g_zero_one_max = std::max(run.g_zero_one_max, change.g_zero_one);
    run.g_loss_max = std::max(run.g_loss_max, change.g_loss);
    run.steps_above_bound += change.g_zero_one >= change.bound ? 1 : 0;
  }
  return run;
}

}  // namespace genbound::deep
