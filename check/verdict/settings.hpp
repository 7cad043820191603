#pragma once

#include "base/progress.hpp"
#include "check/claims/grid.hpp"

namespace genbound {

/// When a test looks at its trials, and what each look may spend.
struct Schedule {
  /// Each further look doubles the trials.
  std::uint64_t first_look = 1024;
  std::uint64_t max_trials = 1U << 20U;
  /// The part of a test's error level that look j = 1, 2, … spends. The parts must sum to at
  /// most 1.
  std::function<double(int)> share = [](int j) { return 1.0 / (j * (j + 1)); };

  /// A sample of a size that was fixed beforehand needs one look, which may spend everything.
  static Schedule single_look(std::uint64_t trials) {
    return {trials, trials, [](int) { return 1.0; }};
  }
};

struct Settings {
  std::uint64_t seed = 1;
  /// The chance that any finite-sample verdict of the run is wrong.
  double alpha = 0.01;
  Preset preset = Preset::quick;
  const Population* table = nullptr;
  /// `KEY=V1,V2`, for each claim that has the key.
  std::vector<std::string> assignments;
  Schedule schedule;
  /// Limits in units of `Simulation::cost`: for one cell's trials after its first look (by default
  /// the preset's), and for one exact sum.
  std::optional<double> work_limit;
  double enumeration_limit = 2e9;
  /// Without this, no fitted constant is ever refuted.
  bool extends_series = true;
  ProgressSink progress;
  /// If set, a test goes on where it has seen no failure, and tilts a model's draws towards one if
  /// that takes no more than this work.
  std::optional<double> rare_work;

  /// That of `verify --rare`.
  static constexpr double usual_rare_work = 2e10;
};

/// For `falsify`.
struct SearchBudget {
  /// The most settings to try. Slow ones count as several.
  std::size_t evaluations = 20000;
  /// If set, it does instead as much work as two idle cores do in about this time.
  std::optional<double> seconds;
  /// Whether those seconds also end it by the clock, for a simulator whose cost is a guess.
  bool heeds_clock = false;
};

}  // namespace genbound
