#include "deep/sweep/correlations.hpp"

#include <algorithm>
#include <array>

#include "base/threads.hpp"

namespace genbound::deep {
namespace {

struct Target {
  const char* name;
  double RefRun::*value;
  bool in_paper;
};
constexpr std::array<Target, 2> correlation_targets{
    {{"test_accuracy", &RefRun::test_accuracy, true},
     {"accuracy_gap", &RefRun::accuracy_gap, false}}};

/// The runs of a group that are scored together.
struct Subset {
  /// Null for a run that is left out, or has not ended.
  std::vector<const RefRun*> runs;
  /// For each, a number that it shares with the other seeds of its configuration.
  std::vector<std::int32_t> configurations;

  /// An infinite value is a gap, as it is in runs.csv.
  std::vector<double> column(const std::function<double(const RefRun&)>& value_of) const {
    std::vector<double> values;
    for (const RefRun* run : runs) {
      const double value = run != nullptr ? value_of(*run) : undefined;
      values.push_back(std::isfinite(value) ? value : undefined);
    }
    return values;
  }
};

Subset subset_of(const Design& design, const Group& group, const std::vector<SweepRun>& runs,
                 bool accurate_only) {
  const auto configurations = by_seed(design, group.members);
  const bool only_seed_varies = configurations.size() == 1;
  Subset subset;
  for (std::size_t c = 0; c < configurations.size(); ++c) {
    for (const std::size_t member : configurations[c]) {
      const std::optional<RefRun>& run = runs.at(member).ref;
      const bool left_out = !run || (accurate_only && run->test_accuracy < least_accuracy);
      subset.runs.push_back(left_out ? nullptr : &*run);
      // One mean would leave nothing to correlate, so then each run stands alone.
      subset.configurations.push_back(static_cast<std::int32_t>(only_seed_varies ? member : c));
    }
  }
  return subset;
}

/// REF's, and then the baselines that any run has.
std::vector<std::string> measure_names(const std::vector<SweepRun>& runs) {
  std::vector<std::string> names = ref_measure_names();
  for (const SweepRun& run : runs) {
    if (!run.ref) continue;
    for (const Measure& baseline : run.ref->baselines) {
      if (std::find(names.begin(), names.end(), baseline.name) == names.end())
        names.push_back(baseline.name);
    }
  }
  return names;
}

/// The paper correlates each configuration's mean over its seeds.
ScoringPlan scoring_plan(const Subset& subset, const Target& target, ResampleStore& store) {
  return {.target = subset.column(target.value),
          .control = subset.column(&RefRun::train_loss),
          .axes = {subset.configurations},
          .resamples = default_resamples,
          .average_runs = true,
          .measure_words = "the measure",
          .control_words = "the training loss",
          .store = &store};
}

}  // namespace

std::vector<Correlation> correlations_of(const Design& design,
                                         const std::vector<GroupSummary>& groups,
                                         const std::vector<SweepRun>& runs) {
  const std::vector<std::string> measures = measure_names(runs);
  ResampleStore store;
  std::vector<Correlation> table;
  for (const GroupSummary& summary : groups) {
    for (const bool accurate_only : {false, true}) {
      const Subset subset = subset_of(design, summary.group, runs, accurate_only);
      for (const Target& target : correlation_targets) {
        const ScoringPlan plan = scoring_plan(subset, target, store);
        std::vector<Correlation> lines(measures.size());
        parallel_for(measures.size(), [&](std::size_t m) {
          const std::string& name = measures[m];
          const auto values = subset.column([&](const RefRun& run) { return run.measure(name); });
          lines[m] = {summary.group.name, accurate_only, target.name, name,
                      correlate_measure(values, plan)};
          const Value* published = summary.paper.find(name);
          if (target.in_paper && published != nullptr) lines[m].paper_pearson = *published;
        });
        table.insert(table.end(), lines.begin(), lines.end());
      }
    }
  }
  return table;
}

}  // namespace genbound::deep
