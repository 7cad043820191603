#include "check/verdict/estimator.hpp"

#include <utility>

#include "check/language/algebra.hpp"
#include "check/language/evaluate.hpp"
#include "sim/exact.hpp"

namespace genbound {

Estimator::Estimator(std::vector<Scope> scopes, bool student)
    : scopes_(std::move(scopes)), forms_(scopes_.size()), student_(student) {
  for (auto& forms : forms_) forms = std::make_shared<FormsByPrecision>();
}

Expr Estimator::track(const Expr& bound) {
  return with_statistics(pair_means(fold(with_closed_forms(fold(bound)))));
}

Statistic& Estimator::track(std::size_t scope, const Expr& per_trial, Statistic::Kind kind) {
  scope_of_.push_back(scope);
  return statistics_.emplace_back(scopes_[scope].point, per_trial, kind);
}

Expr Estimator::closed_form(std::size_t scope, const std::string& quantity) const {
  const auto forms_at = [cache = forms_[scope], point = scopes_[scope].point](
                            const ExactParameters& given) -> const ClosedForms& {
    const auto [forms, is_new] = cache->try_emplace(Precision::bits());
    if (is_new) forms->second = closed_forms_of(*point->simulation, given);
    return forms->second;
  };
  if (!forms_at(scopes_[scope].exact_parameters()).contains(quantity)) return nullptr;
  return scopes_[scope].computed(
      "E " + quantity, [=](const ExactParameters& given) { return forms_at(given).at(quantity); });
}

Expr Estimator::with_closed_forms(const Expr& expr) const {
  if (expr->op != Op::mean) {
    return map_args(expr, [this](const Expr& arg) { return with_closed_forms(arg); });
  }
  const Expr mean = linear_mean(
      expr->args[0], [&](const Node& column) { return closed_form(expr->index, column.text); });
  return mean ? mean : expr;
}

Expr Estimator::with_statistics(const Expr& expr) {
  if (expr->op != Op::mean) {
    return map_args(expr, [this](const Expr& arg) { return with_statistics(arg); });
  }
  const auto [mean, is_new] =
      means_by_fingerprint_.emplace(fingerprint_of(expr), statistics_.size());
  if (is_new) track(expr->index, expr->args[0], Statistic::Kind::mean);
  return make({.op = Op::statistic, .index = mean->second});
}

bool Estimator::sum(const Summed& summed, Effort effort, double work_limit) {
  const auto report = sum_exactly(*summed.scope, summed.statistics, effort, work_limit);
  if (!report) return false;
  summed.scope->point->exact_work += static_cast<std::uint64_t>(report->work);
  sums_.work += report->work;
  sums_.wants_outcomes |= report->wants_outcomes;
  return true;
}

void Estimator::try_sums(double work_limit, bool with_closest) {
  const auto of_kind = [](Statistic::Kind kind) {
    return [kind](const Statistic& statistic) { return statistic.kind() == kind; };
  };
  if (std::any_of(statistics_.begin(), statistics_.end(), of_kind(Statistic::Kind::quantile)))
    return;
  for (std::size_t at = 0; at < scopes_.size(); ++at) {
    Summed here{&scopes_[at]};
    Statistic* unwanted = nullptr;
    for (std::size_t s = 0; s < statistics_.size(); ++s) {
      if (scope_of_[s] != at) continue;
      if (!with_closest && of_kind(Statistic::Kind::closest_draw)(statistics_[s])) {
        unwanted = &statistics_[s];
      } else {
        here.statistics.push_back(&statistics_[s]);
      }
    }
    if (!here.statistics.empty() && !sum(here, effort_, work_limit)) continue;
    if (unwanted != nullptr) unwanted->set_exact(Real::not_a_number());
    if (!here.statistics.empty()) summed_.push_back(std::move(here));
  }
}

bool Estimator::refine_sums(double work_limit) {
  Effort next = effort_;
  if (std::exchange(sums_.wants_outcomes, false)) {
    next.cutoff *= 2;
  } else {
    next.bits *= Precision::step;
    next.cutoff = std::max(next.cutoff, static_cast<double>(next.bits));
  }
  if (summed_.empty() || next.bits > Precision::most || next.cutoff > 1e15) return false;
  for (const Summed& summed : summed_) {
    if (!sum(summed, next, work_limit - sums_.work)) return false;
  }
  effort_ = next;
  return true;
}

void Estimator::give_up_sums() {
  for (Statistic& statistic : statistics_) statistic.set_exact(std::nullopt);
  summed_.clear();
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

bool Estimator::is_exact(const Expr& tracked) const {
  if (tracked->op == Op::statistic) return statistics_[tracked->index].is_exact();
  return std::all_of(tracked->args.begin(), tracked->args.end(),
                     [this](const Expr& arg) { return is_exact(arg); });
}

Real Estimator::enclose(const Expr& tracked) const {
  const Precision precision(effort_.bits);
  const Expr precise = at_working_precision(tracked);
  std::vector<Real> means;
  for (const Statistic& statistic : statistics_)
    means.push_back(statistic.is_exact() ? statistic.exact_mean() : Real::unknown());
  Real enclosure = enclosure_of(precise, means);
  // A mean that was taken for 0 may make a tie. It may be no smaller than what it is compared with.
  bool rests_on_a_tie = false;
  for (std::size_t s = 0; s < means.size() && !enclosure.is_zero(); ++s) {
    if (!statistics_[s].untied_mean()) continue;
    means[s] = *statistics_[s].untied_mean();
    rests_on_a_tie = true;
  }
  return rests_on_a_tie ? enclosure_of(precise, means) : enclosure;
}

double Estimator::value(const Expr& tracked) const {
  if (is_exact(tracked)) return enclose(tracked).value();
  return value_of(tracked, [&](const Node& node) { return statistics_[node.index].mean(); });
}

Estimate Estimator::estimate(const Expr& tracked, double alpha_each) const {
  if (is_exact(tracked)) {
    const Real enclosure = enclose(tracked);
    return {enclosure.value(), enclosure.interval()};
  }
  std::map<std::size_t, Estimate> means;
  Estimate result;
  walk(tracked, [&](const Node& node) {
    if (node.op != Op::statistic || means.contains(node.index)) return;
    means[node.index] = statistics_[node.index].mean(alpha_each, student_);
    result.evidence = std::max(result.evidence, means[node.index].evidence);
  });
  result.value = value(tracked);
  if (std::isnan(result.value)) return result;
  result.interval = range_of(tracked, [&](const Node& node) { return means[node.index].interval; });
  return result;
}

Estimate Estimator::estimate_jointly(const Expr& tracked, double alpha) {
  const auto means = static_cast<double>(sampled_in(tracked).size());
  return estimate(tracked, alpha / std::max(means, 1.0));
}

Interval Estimator::guaranteed_limits(const Expr& tracked, double alpha_each) const {
  return range_of(tracked, [&](const Node& node) {
    const Statistic& statistic = statistics_[node.index];
    const Estimate mean = statistic.mean(alpha_each, student_);
    return mean.evidence <= Evidence::finite_sample ? mean.interval
                                                    : statistic.capped_limit(alpha_each);
  });
}

}  // namespace genbound
