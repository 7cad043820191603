#include "measure/scoring/scoring.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/threads.hpp"
#include "measure/scoring/sample.hpp"
#include "theory/correlation.hpp"

namespace genbound {
namespace {

/// With fewer rows or configurations to draw, nearly every resample gives ±1 or nothing.
constexpr std::size_t least_units = 4;
/// Most resamples of a handful have three distinct points or fewer, where a partial correlation is
/// ±1 whatever the data.
constexpr std::size_t least_points_for_partial_interval = 8;

bool is_constant(const std::vector<double>& x) {
  return std::adjacent_find(x.begin(), x.end(), std::not_equal_to<>()) == x.end();
}

bool has_infinity(const std::vector<double>& x) {
  return std::any_of(x.begin(), x.end(), [](double value) { return std::isinf(value); });
}

const char* points_word(const ScoringPlan& plan) {
  return plan.average_runs ? "configurations" : "rows";
}

std::string fewer_than(const char* count, const ScoringPlan& plan) {
  return fmt::format("fewer than {} {} have values", count, points_word(plan));
}

/// Why no score of the sample is defined; empty if some are.
std::string why_unscored(const Sample& sample, const ScoringPlan& plan) {
  if (sample.measure.size() < 2) return fewer_than("two", plan);
  if (is_constant(sample.measure)) return plan.measure_words + " is constant";
  return is_constant(sample.target) ? "the target is constant" : "";
}

std::string why_no_correlation(const Sample& sample, const ScoringPlan& plan) {
  // Two points always lie on a line.
  return sample.measure.size() < 3 ? fewer_than("three", plan) : why_unscored(sample, plan);
}

std::string why_no_pearson(const Sample& sample, const ScoringPlan& plan) {
  if (std::string reason = why_no_correlation(sample, plan); !reason.empty()) return reason;
  if (has_infinity(sample.measure)) return plan.measure_words + " has an infinite value";
  return has_infinity(sample.target) ? "the target has an infinite value" : "";
}

std::string why_no_partial(const Sample& sample, const ScoringPlan& plan) {
  // Three points always lie on a plane.
  if (sample.measure.size() < 4) return fewer_than("four", plan);
  if (std::string reason = why_no_pearson(sample, plan); !reason.empty()) return reason;
  if (has_infinity(sample.control)) return plan.control_words + " has an infinite value";
  if (is_constant(sample.control)) return plan.control_words + " is constant";
  if (std::isnan(partial_correlation(sample.measure, sample.target, sample.control))) {
    return fmt::format("{} leaves nothing of {}, or of the target, to explain", plan.control_words,
                       plan.measure_words);
  }
  return "";
}

/// Empty if the sample is large enough for an interval that needs `least_points`.
std::string why_not_resampled(const Sample& sample, std::size_t least_points,
                              const ScoringPlan& plan) {
  const auto too_few = [](std::size_t least, const char* things) {
    return fmt::format("there are fewer than {} {} to resample", least, things);
  };
  const bool clustered = !sample.clusters.empty();
  if ((clustered ? sample.grid.size() : sample.measure.size()) < least_units) {
    return too_few(least_units, clustered ? "configurations" : points_word(plan));
  }
  return sample.measure.size() < least_points ? too_few(least_points, points_word(plan)) : "";
}

struct Estimand {
  Score* score;
  std::function<double(const Multiplicities&)> of;
};

/// Each estimand's scores on the same resamples.
std::vector<std::vector<double>> bootstrap(const std::vector<Estimand>& estimands,
                                           const Sample& sample, std::size_t resamples,
                                           const ScoringPlan& plan) {
  const std::size_t points = sample.measure.size();
  const Resampler resampler(points, sample.clusters, plan.seed);
  const bool use_store = plan.store != nullptr && sample.clusters.empty();
  const auto* stored = use_store ? &plan.store->of(points, resamples, plan.seed) : nullptr;
  std::vector<std::vector<double>> scores(estimands.size(), std::vector<double>(resamples));
  parallel_for(resamples, [&](std::size_t resample) {
    const Multiplicities times = stored != nullptr ? (*stored)[resample] : resampler.draw(resample);
    for (std::size_t e = 0; e < estimands.size(); ++e) scores[e][resample] = estimands[e].of(times);
  });
  return scores;
}

/// Fills in each score that has no reason to be undefined.
void estimate(std::vector<Estimand> estimands, const Sample& sample, std::size_t least_points,
              std::size_t resamples, const ScoringPlan& plan) {
  std::erase_if(estimands, [](const Estimand& each) { return !each.score->reason.empty(); });
  const std::string too_few = why_not_resampled(sample, least_points, plan);
  for (const Estimand& each : estimands) {
    *each.score = {each.of(Multiplicities(sample.measure.size(), 1)), too_few};
  }
  if (estimands.empty() || !too_few.empty()) return;
  std::vector<std::vector<double>> scores = bootstrap(estimands, sample, resamples, plan);
  for (std::size_t e = 0; e < estimands.size(); ++e) {
    Score& score = *estimands[e].score;
    const Percentiles found = percentiles(std::move(scores[e]));
    score.interval = found.interval;
    score.undefined_resamples = found.undefined_scores;
    if (!score.interval.bounded()) score.reason = "no resample has a score";
  }
}

GridScores score_grid(const Sample& sample, const ScoringPlan& plan) {
  const std::size_t axes = plan.axes.size();
  GridScores scores{.configurations = sample.grid.size()};
  if (const std::string reason = why_unscored(sample, plan); !reason.empty()) {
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

Sample points_to_correlate(const std::vector<double>& measure, const ScoringPlan& plan,
                           Control control) {
  return plan.average_runs ? sample_of_means(measure, plan, control)
                           : sample_of_runs(measure, plan, control);
}

}  // namespace

MeasureScores correlate_measure(const std::vector<double>& measure, const ScoringPlan& plan) {
  const Sample sample = points_to_correlate(measure, plan, Control::ignored);
  MeasureScores scores{.n = sample.runs,
                       .points = sample.measure.size(),
                       .resamples = plan.resamples.value_or(resamples_for(measure.size())),
                       .pearson = {undefined, why_no_pearson(sample, plan)},
                       .spearman = {undefined, why_no_correlation(sample, plan)},
                       .kendall = {undefined, why_no_correlation(sample, plan)}};
  const RankedPairs ranked(sample.measure, sample.target);
  estimate({{&scores.pearson,
             [&](const auto& times) { return pearson(sample.measure, sample.target, times); }},
            {&scores.spearman, [&](const auto& times) { return ranked.spearman(times); }},
            {&scores.kendall, [&](const auto& times) { return ranked.kendall(times); }}},
           sample, least_units, scores.resamples, plan);
  if (!plan.control.empty()) {
    const Sample with = points_to_correlate(measure, plan, Control::needed);
    scores.partial_n = with.runs;
    scores.partial = {undefined, why_no_partial(with, plan)};
    const auto partial = [&](const Multiplicities& times) {
      return partial_correlation(with.measure, with.target, with.control, times);
    };
    estimate({{&*scores.partial, partial}}, with, least_points_for_partial_interval,
             scores.resamples, plan);
  }
  return scores;
}

MeasureScores score_measure(const std::vector<double>& measure, const ScoringPlan& plan) {
  MeasureScores scores = correlate_measure(measure, plan);
  if (!plan.axes.empty()) {
    scores.grid = score_grid(sample_of_runs(measure, plan, Control::ignored), plan);
  }
  return scores;
}

}  // namespace genbound
