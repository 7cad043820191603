#include "measure/scoring/sample.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace genbound {
namespace {

std::vector<std::size_t> complete_runs(const std::vector<double>& measure, const ScoringPlan& plan,
                                       Control control) {
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run < measure.size(); ++run) {
    if (std::isnan(measure[run]) || std::isnan(plan.target[run])) continue;
    if (control == Control::ignored || !std::isnan(plan.control[run])) runs.push_back(run);
  }
  return runs;
}

/// The runs of each configuration, both in the order in which they come.
std::vector<std::vector<std::size_t>> by_configuration(const std::vector<std::size_t>& runs,
                                                       const ScoringPlan& plan) {
  std::vector<std::vector<std::size_t>> lists;
  std::map<std::vector<std::int32_t>, std::size_t> places;
  std::vector<std::int32_t> levels(plan.axes.size());
  for (const std::size_t run : runs) {
    for (std::size_t axis = 0; axis < levels.size(); ++axis) levels[axis] = plan.axes[axis][run];
    const auto [place, is_new] = places.try_emplace(levels, places.size());
    if (is_new) lists.emplace_back();
    lists[place->second].push_back(run);
  }
  return lists;
}

std::vector<double> values_at(const std::vector<std::size_t>& runs,
                              const std::vector<double>& column) {
  std::vector<double> values;
  values.reserve(runs.size());
  for (const std::size_t run : runs) values.push_back(column[run]);
  return values;
}

double mean_at(const std::vector<std::size_t>& runs, const std::vector<double>& column) {
  double sum = 0;
  for (const std::size_t run : runs) sum += column[run];
  return sum / static_cast<double>(runs.size());
}

}  // namespace

Sample sample_of_runs(const std::vector<double>& measure, const ScoringPlan& plan,
                      Control control) {
  std::vector<std::size_t> runs = complete_runs(measure, plan, control);
  // In this order, ranking a resample walks through memory instead of jumping about in it.
  std::stable_sort(runs.begin(), runs.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(measure[a], plan.target[a]) < std::pair(measure[b], plan.target[b]);
  });
  Sample sample;
  sample.runs = runs.size();
  sample.measure = values_at(runs, measure);
  sample.target = values_at(runs, plan.target);
  if (control == Control::needed) sample.control = values_at(runs, plan.control);
  if (plan.axes.empty()) return sample;

  std::vector<std::size_t> cluster_of_run(measure.size());
  for (const std::vector<std::size_t>& members : by_configuration(runs, plan)) {
    for (const std::size_t run : members) cluster_of_run[run] = sample.grid.size();
    Configuration& configuration = sample.grid.emplace_back();
    for (const auto& axis : plan.axes) configuration.levels.push_back(axis[members.front()]);
    configuration.measure = values_at(members, measure);
    configuration.target = values_at(members, plan.target);
  }
  for (const std::size_t run : runs) sample.clusters.push_back(cluster_of_run[run]);
  return sample;
}

Sample sample_of_means(const std::vector<double>& measure, const ScoringPlan& plan,
                       Control control) {
  const std::vector<std::size_t> runs = complete_runs(measure, plan, control);
  std::vector<double> means;
  ScoringPlan of_means;
  for (const std::vector<std::size_t>& members : by_configuration(runs, plan)) {
    means.push_back(mean_at(members, measure));
    of_means.target.push_back(mean_at(members, plan.target));
    if (control == Control::needed) of_means.control.push_back(mean_at(members, plan.control));
  }
  Sample sample = sample_of_runs(means, of_means, control);
  sample.runs = runs.size();
  return sample;
}

}  // namespace genbound
