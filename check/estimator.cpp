#include "check/estimator.hpp"

#include "check/algebra.hpp"
#include "check/evaluate.hpp"

namespace genbound {

Expr Estimator::track(const Expr& bound) {
  return with_statistics(pair_means(fold(with_closed_forms(fold(bound)))));
}

Statistic& Estimator::track(std::size_t scope, const Expr& per_trial, Statistic::Kind kind) {
  return statistics_.emplace_back(scopes_[scope].point, per_trial, kind);
}

Expr Estimator::with_closed_forms(const Expr& expr) const {
  if (expr->op != Op::mean) {
    return map_args(expr, [this](const Expr& arg) { return with_closed_forms(arg); });
  }
  const double mean = linear_mean(expr->args[0], scopes_[expr->index].point->exact_means());
  return std::isfinite(mean) ? number(mean) : expr;
}

Expr Estimator::with_statistics(const Expr& expr) {
  if (expr->op != Op::mean) {
    return map_args(expr, [this](const Expr& arg) { return with_statistics(arg); });
  }
  const std::string text = to_text(expr->args[0]);
  const auto same = std::find_if(statistics_.begin(), statistics_.end(), [&](const Statistic& s) {
    return s.kind() == Statistic::Kind::mean && &s.point() == scopes_[expr->index].point.get() &&
           to_text(s.per_trial()) == text;
  });
  const auto index = static_cast<std::size_t>(same - statistics_.begin());
  if (index == statistics_.size()) track(expr->index, expr->args[0], Statistic::Kind::mean);
  return make({.op = Op::statistic, .index = index});
}

void Estimator::try_enumeration(double cutoff, double work_limit) {
  for (const Scope& scope : scopes_) {
    std::vector<Statistic*> here;
    Enumeration request{.cutoff = cutoff, .work_limit = work_limit};
    for (Statistic& statistic : statistics_) {
      if (&statistic.point() != scope.point.get() || statistic.is_exact()) continue;
      if (statistic.kind() == Statistic::Kind::quantile) return;
      here.push_back(&statistic);
      for (std::string& name : names_in(statistic.per_trial()))
        request.needed.push_back(std::move(name));
    }
    request.receive = [&](const Trials& outcomes, std::span<const double> probabilities) {
      if (probabilities.empty()) return;
      for (Statistic* statistic : here)
        statistic->merge(statistic->digest(outcomes, probabilities));
    };
    if (here.empty() || !scope.point->simulation->enumerate(request)) continue;
    for (Statistic* statistic : here) statistic->set_exact();
  }
}

bool Estimator::needs_trials() const {
  return std::any_of(statistics_.begin(), statistics_.end(),
                     [](const Statistic& statistic) { return !statistic.is_exact(); });
}

std::vector<Statistic*> Estimator::sampled_in(const Expr& tracked) {
  std::vector<Statistic*> sampled;
  walk(tracked, [&](const Node& node) {
    if (node.op != Op::statistic) return;
    Statistic* statistic = &statistics_[node.index];
    if (!statistic->is_exact() && std::count(sampled.begin(), sampled.end(), statistic) == 0) {
      sampled.push_back(statistic);
    }
  });
  return sampled;
}

double Estimator::value(const Expr& tracked) const {
  return value_of(tracked, [&](const Node& node) { return statistics_[node.index].mean(); });
}

Estimate Estimator::estimate(const Expr& tracked, double alpha_each) const {
  std::map<std::size_t, Estimate> means;
  Estimate result;
  walk(tracked, [&](const Node& node) {
    if (node.op != Op::statistic || means.contains(node.index)) return;
    means[node.index] = statistics_[node.index].mean(alpha_each, student_);
    result.evidence = std::max(result.evidence, means[node.index].evidence);
  });
  result.value = value(tracked);
  if (std::isnan(result.value)) return result;
  result.interval =
      result.evidence == Evidence::exact
          ? Interval::point(result.value)
          : range_of(tracked, [&](const Node& node) { return means[node.index].interval; });
  return result;
}

Estimate Estimator::estimate_jointly(const Expr& tracked, double alpha) {
  const auto means = static_cast<double>(sampled_in(tracked).size());
  return estimate(tracked, alpha / std::max(means, 1.0));
}

Interval Estimator::capped_limit(const Expr& tracked, double alpha_each) const {
  return range_of(
      tracked, [&](const Node& node) { return statistics_[node.index].capped_limit(alpha_each); });
}

}  // namespace genbound
