#include "measure/scoring/scoring.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/threads.hpp"
#include "theory/correlation.hpp"

namespace genbound {
namespace {

/// With fewer, nearly every resample gives ±1 or nothing.
constexpr std::size_t least_units = 4;

/// The runs that lack none of the values in use.
struct Sample {
  std::vector<double> measure, target, control;
  std::vector<Configuration> grid;
  /// Each run's place in `grid`; empty without axes.
  std::vector<std::size_t> clusters;
};

Sample complete_runs(const std::vector<double>& measure, const ScoringPlan& plan, bool controlled) {
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run < measure.size(); ++run) {
    if (std::isnan(measure[run]) || std::isnan(plan.target[run])) continue;
    if (!controlled || !std::isnan(plan.control[run])) runs.push_back(run);
  }
  // In this order, ranking a resample walks through memory instead of jumping about in it.
  std::stable_sort(runs.begin(), runs.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(measure[a], plan.target[a]) < std::pair(measure[b], plan.target[b]);
  });
  Sample sample;
  std::map<std::vector<std::int32_t>, std::size_t> places;
  std::vector<std::int32_t> levels(plan.axes.size());
  for (const std::size_t run : runs) {
    sample.measure.push_back(measure[run]);
    sample.target.push_back(plan.target[run]);
    if (controlled) sample.control.push_back(plan.control[run]);
    if (levels.empty()) continue;
    for (std::size_t axis = 0; axis < levels.size(); ++axis) levels[axis] = plan.axes[axis][run];
    const auto [place, is_new] = places.try_emplace(levels, places.size());
    if (is_new) sample.grid.push_back({levels});
    sample.grid[place->second].measure.push_back(measure[run]);
    sample.grid[place->second].target.push_back(plan.target[run]);
    sample.clusters.push_back(place->second);
  }
  return sample;
}

bool is_constant(const std::vector<double>& x) {
  return std::adjacent_find(x.begin(), x.end(), std::not_equal_to<>()) == x.end();
}

bool has_infinity(const std::vector<double>& x) {
  return std::any_of(x.begin(), x.end(), [](double value) { return std::isinf(value); });
}

/// Why no score of the sample is defined; empty if some are.
std::string why_unscored(const Sample& sample) {
  if (sample.measure.size() < 2) return "fewer than two rows have values";
  if (is_constant(sample.measure)) return "the column is constant";
  return is_constant(sample.target) ? "the target is constant" : "";
}

std::string why_no_pearson(const Sample& sample) {
  if (std::string reason = why_unscored(sample); !reason.empty()) return reason;
  if (has_infinity(sample.measure)) return "the column has an infinite value";
  return has_infinity(sample.target) ? "the target has an infinite value" : "";
}

std::string why_no_partial(const Sample& sample) {
  if (std::string reason = why_no_pearson(sample); !reason.empty()) return reason;
  if (has_infinity(sample.control)) return "the control has an infinite value";
  if (is_constant(sample.control)) return "the control is constant";
  if (sample.measure.size() < 4) return "fewer than four rows have values";
  if (std::isnan(partial_correlation(sample.measure, sample.target, sample.control))) {
    return "the control leaves nothing of the column, or of the target, to explain";
  }
  return "";
}

struct Estimand {
  Score* score;
  std::function<double(const Multiplicities&)> of;
};

/// Fills in each score that has no reason to be undefined. They share their resamples.
void estimate(std::vector<Estimand> estimands, const Sample& sample, std::size_t resamples,
              std::uint64_t seed) {
  std::erase_if(estimands, [](const Estimand& each) { return !each.score->reason.empty(); });
  const Resampler resampler(sample.measure.size(), sample.clusters, seed);
  const bool too_few = resampler.units() < least_units;
  if (too_few || estimands.empty()) resamples = 0;
  std::vector<std::vector<double>> scores(estimands.size(), std::vector<double>(resamples));
  parallel_for(resamples, [&](std::size_t resample) {
    const Multiplicities times = resampler.draw(resample);
    for (std::size_t e = 0; e < estimands.size(); ++e) scores[e][resample] = estimands[e].of(times);
  });
  for (std::size_t e = 0; e < estimands.size(); ++e) {
    Score& score = *estimands[e].score;
    const Percentiles found = percentiles(std::move(scores[e]));
    score = {estimands[e].of(Multiplicities(sample.measure.size(), 1)), "", found.interval,
             found.undefined_scores};
    if (score.interval.bounded()) continue;
    score.reason = too_few ? fmt::format("there are fewer than {} {} to resample", least_units,
                                         sample.clusters.empty() ? "rows" : "configurations")
                           : "no resample has a score";
  }
}

GridScores score_grid(const Sample& sample, const ScoringPlan& plan) {
  const std::size_t axes = plan.axes.size();
  GridScores scores{.configurations = sample.grid.size()};
  if (const std::string reason = why_unscored(sample); !reason.empty()) {
    scores.granulated_kendall.reason = scores.mutual_information.reason = reason;
    scores.sign_error_reason = reason;
    scores.kendall_by_axis.assign(axes, {undefined, reason});
    return scores;
  }
  const GranulatedKendall granulated = granulated_kendall(sample.grid, axes);
  scores.granulated_kendall = {granulated.mean,
                               "no change of one axis alone moves both the column and the target"};
  for (const double psi : granulated.by_axis) {
    scores.kendall_by_axis.push_back(
        {psi, "no change of this axis alone moves both the column and the target"});
  }

  const auto information = conditional_mutual_information(sample.grid, axes);
  scores.mutual_information = {information.value_or(undefined),
                               information ? "the configurations' mean targets are all equal"
                                           : "the axes take too many values; narrow the table"};

  if (std::any_of(sample.target.begin(), sample.target.end(),
                  [](double target) { return std::abs(target) > 1; })) {
    scores.sign_error_reason = "its weights need a target from −1 to 1, such as an accuracy gap";
  } else if (const auto errors = sign_errors(sample.grid, axes, plan.test_size)) {
    scores.sign_errors = *errors;
    scores.sign_error_reason = fmt::format(
        "no two neighbouring configurations have {} pairs of runs whose targets clearly differ",
        least_effective_pairs);
  } else {
    scores.sign_error_reason = "there are too many pairs of runs; narrow the table";
  }
  return scores;
}

std::size_t resamples_for(std::size_t rows) {
  constexpr std::size_t fewest = 200;
  constexpr std::size_t rows_drawn = 10'000'000;
  return std::clamp(rows_drawn / std::max<std::size_t>(rows, 1), fewest, default_resamples);
}

}  // namespace

MeasureScores score_measure(const std::vector<double>& measure, const ScoringPlan& plan) {
  const Sample sample = complete_runs(measure, plan, false);
  MeasureScores scores{.n = sample.measure.size(),
                       .resamples = plan.resamples.value_or(resamples_for(measure.size())),
                       .pearson = {undefined, why_no_pearson(sample)},
                       .spearman = {undefined, why_unscored(sample)},
                       .kendall = {undefined, why_unscored(sample)}};
  const RankedPairs ranked(sample.measure, sample.target);
  estimate({{&scores.pearson,
             [&](const auto& times) { return pearson(sample.measure, sample.target, times); }},
            {&scores.spearman, [&](const auto& times) { return ranked.spearman(times); }},
            {&scores.kendall, [&](const auto& times) { return ranked.kendall(times); }}},
           sample, scores.resamples, plan.seed);
  if (!plan.control.empty()) {
    const Sample with = complete_runs(measure, plan, true);
    scores.partial_n = with.measure.size();
    scores.partial = {undefined, why_no_partial(with)};
    const auto partial = [&](const Multiplicities& times) {
      return partial_correlation(with.measure, with.target, with.control, times);
    };
    estimate({{&*scores.partial, partial}}, with, scores.resamples, plan.seed);
  }
  if (!plan.axes.empty()) scores.grid = score_grid(sample, plan);
  return scores;
}

}  // namespace genbound
