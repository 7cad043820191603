#include "theory/grid_scores.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "theory/correlation.hpp"
#include "theory/rank_counter.hpp"

namespace genbound {
namespace {

/// Each of these is a few seconds' work.
constexpr double most_comparisons = 3e7;
constexpr double most_pairs_of_runs = 3e8;

using Axes = std::vector<std::size_t>;
using Group = std::vector<const Configuration*>;

/// The configurations that agree on these axes.
std::vector<Group> groups_by(const std::vector<Configuration>& grid, const Axes& axes) {
  std::map<std::vector<std::int32_t>, std::size_t> places;
  std::vector<Group> groups;
  std::vector<std::int32_t> key(axes.size());
  for (const Configuration& configuration : grid) {
    for (std::size_t i = 0; i < axes.size(); ++i) key[i] = configuration.levels[axes[i]];
    const auto [place, is_new] = places.try_emplace(key, groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(&configuration);
  }
  return groups;
}

std::vector<Group> groups_along(const std::vector<Configuration>& grid, std::size_t axes,
                                std::size_t varied) {
  Axes fixed;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    if (axis != varied) fixed.push_back(axis);
  }
  return groups_by(grid, fixed);
}

/// Of the values that are not NaN. The wider sum keeps rounding from breaking ties between means.
double mean_of(const std::vector<double>& values) {
  long double sum = 0;
  long double count = 0;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    sum += value;
    ++count;
  }
  return static_cast<double>(sum / count);
}

/// A group's mean μ and g, by rising μ.
struct Means {
  std::vector<std::pair<double, double>> points;
  std::vector<double> sorted_targets;

  explicit Means(const Group& group) {
    for (const Configuration* member : group) {
      const double measure = mean_of(member->measure);
      const double target = mean_of(member->target);
      if (std::isnan(measure) || std::isnan(target)) continue;  // infinities of both signs
      points.emplace_back(measure, target);
      sorted_targets.push_back(target);
    }
    std::sort(points.begin(), points.end());
    std::sort(sorted_targets.begin(), sorted_targets.end());
  }
  std::size_t targets_below(double target) const {
    return static_cast<std::size_t>(
        std::lower_bound(sorted_targets.begin(), sorted_targets.end(), target) -
        sorted_targets.begin());
  }
};

/// The entropy of these counts, times their sum.
double total_entropy(std::initializer_list<double> counts) {
  double all = 0;
  for (const double count : counts) all += count;
  double entropy = 0;
  for (const double count : counts) entropy += count > 0 ? count * std::log(all / count) : 0;
  return entropy;
}

/// I(V_μ; V_g) and H(V_g) over the pairs from a × b, each times the number of pairs.
std::array<double, 2> information_and_entropy(const Means& a, const Means& b) {
  RankCounter smaller_measures(b.points.size());
  std::size_t passed = 0;
  double by_measure = 0;
  double by_target = 0;
  double by_both = 0;
  for (const auto& [measure, target] : a.points) {
    for (; passed < b.points.size() && b.points[passed].first < measure; ++passed) {
      smaller_measures.add(b.targets_below(b.points[passed].second), 1);
    }
    const std::size_t rank = b.targets_below(target);
    by_measure += static_cast<double>(passed);
    by_target += static_cast<double>(rank);
    by_both += smaller_measures.below(rank);
  }
  const auto pairs = static_cast<double>(a.points.size() * (b.points.size() - (&a == &b ? 1 : 0)));
  const double of_target = total_entropy({by_target, pairs - by_target});
  const double joint = total_entropy({by_both, by_measure - by_both, by_target - by_both,
                                      pairs - by_measure - by_target + by_both});
  return {total_entropy({by_measure, pairs - by_measure}) + of_target - joint, of_target};
}

double normalised_information(const std::vector<Group>& groups) {
  const std::vector<Means> means(groups.begin(), groups.end());
  double information = 0;
  double entropy = 0;
  for (const Means& a : means) {
    for (const Means& b : means) {
      const auto [shared, of_target] = information_and_entropy(a, b);
      information += shared;
      entropy += of_target;
    }
  }
  return entropy > 0 ? std::clamp(information / entropy, 0.0, 1.0) : undefined;
}

struct Outcome {
  double measure;
  double target;
  double runs;
};

std::vector<Outcome> distinct_outcomes(const Configuration& configuration) {
  std::map<std::pair<double, double>, double> runs;
  for (std::size_t i = 0; i < configuration.measure.size(); ++i) {
    ++runs[{configuration.target[i], configuration.measure[i]}];
  }
  std::vector<Outcome> outcomes;
  outcomes.reserve(runs.size());
  for (const auto& [values, count] : runs) outcomes.push_back({values.second, values.first, count});
  return outcomes;
}

/// κ: by Hoeffding's inequality, how much likelier than not it is that both test errors lie within
/// half this difference of their true values.
double confidence_weight(double difference, double test_size) {
  const double each = std::max(0.0, 1 - 2 * std::exp(-test_size * difference * difference / 2));
  return std::max(0.0, each * each - 0.5);
}

/// NaN if the environment has too few pairs that weigh anything.
double sign_error(const std::vector<Outcome>& first, const std::vector<Outcome>& second,
                  double test_size) {
  const auto sign = [](double a, double b) { return a > b ? 1.0 : a < b ? -1.0 : 0.0; };
  double errors = 0;
  double weights = 0;
  double squares = 0;
  for (const Outcome& a : first) {
    for (const Outcome& b : second) {
      const double kappa = confidence_weight(a.target - b.target, test_size);
      const double weight = a.runs * b.runs * kappa;
      errors += weight * (1 - sign(a.measure, b.measure) * sign(a.target, b.target)) / 2;
      weights += weight;
      squares += weight * kappa;
    }
  }
  // Twelve pairs of equal weight are enough, whatever the rounding.
  const bool enough = weights * weights >= (least_effective_pairs - 1e-9) * squares;
  return enough && weights > 0 ? errors / weights : undefined;
}

}  // namespace

GranulatedKendall granulated_kendall(const std::vector<Configuration>& grid, std::size_t axes) {
  GranulatedKendall result;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    std::vector<double> taus;
    for (const Group& group : groups_along(grid, axes, axis)) {
      if (group.size() < 2) continue;
      std::vector<double> measure;
      std::vector<double> target;
      for (const auto& point : Means(group).points) {
        measure.push_back(point.first);
        target.push_back(point.second);
      }
      taus.push_back(kendall(measure, target));
    }
    result.by_axis.push_back(mean_of(taus));
  }
  result.mean = mean_of(result.by_axis);
  return result;
}

std::optional<double> conditional_mutual_information(const std::vector<Configuration>& grid,
                                                     std::size_t axes) {
  std::vector<Axes> subsets(1);
  for (std::size_t first = 0; first < axes; ++first) {
    subsets.push_back({first});
    for (std::size_t second = 0; second < first; ++second) subsets.push_back({first, second});
  }
  double least = undefined;
  for (const Axes& given : subsets) {
    const std::vector<Group> groups = groups_by(grid, given);
    if (groups.size() == grid.size()) continue;  // U names the pair, so V_g cannot vary
    if (static_cast<double>(groups.size() * grid.size()) > most_comparisons) return std::nullopt;
    least = std::fmin(least, normalised_information(groups));
  }
  return least;
}

std::optional<SignErrors> sign_errors(const std::vector<Configuration>& grid, std::size_t axes,
                                      double test_size) {
  std::vector<std::vector<Outcome>> outcomes;
  outcomes.reserve(grid.size());
  for (const Configuration& each : grid) outcomes.push_back(distinct_outcomes(each));
  const auto outcomes_of = [&](const Configuration* member) -> const std::vector<Outcome>& {
    return outcomes[static_cast<std::size_t>(member - grid.data())];
  };

  std::vector<Group> groups;
  double pairs = 0;
  for (std::size_t axis = 0; axis < axes; ++axis) {
    for (Group& group : groups_along(grid, axes, axis)) {
      double earlier = 0;
      double group_pairs = 0;
      double most_runs = 0;
      for (const Configuration* member : group) {
        const auto distinct = static_cast<double>(outcomes_of(member).size());
        group_pairs += earlier * distinct;
        earlier += distinct;
        most_runs = std::max(most_runs, static_cast<double>(member->target.size()));
      }
      if (most_runs * most_runs < least_effective_pairs) continue;
      pairs += group_pairs;
      groups.push_back(std::move(group));
    }
  }
  if (pairs > most_pairs_of_runs) return std::nullopt;

  std::vector<double> errors;
  for (const Group& group : groups) {
    for (std::size_t a = 0; a < group.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        const double error = sign_error(outcomes_of(group[a]), outcomes_of(group[b]), test_size);
        if (!std::isnan(error)) errors.push_back(error);
      }
    }
  }
  std::sort(errors.begin(), errors.end());
  return SignErrors{errors.size(), quantile_of_sorted(errors, 1), quantile_of_sorted(errors, 0.9),
                    mean_of(errors)};
}

}  // namespace genbound
