#include "check/verdict/estimator.hpp"

#include <utility>

#include "check/language/algebra.hpp"
#include "check/language/evaluate.hpp"
#include "sim/exact.hpp"

namespace genbound {
namespace {

using Change = std::function<Expr(const Expr&)>;

/// With `change` of each largest part that holds inner means and is the same on every trial. The
/// operator at the top stays, so that an event is still one.
Expr with_inner_parts(const Expr& per_trial, const Change& change) {
  if (is_moment(per_trial->op) || per_trial->op == Op::statistic) return change(per_trial);
  return map_args(per_trial, [&](const Expr& part) {
    if (!has_moments(part) && !contains(part, Op::statistic)) return part;
    return loose_column(part) == nullptr ? change(part) : with_inner_parts(part, change);
  });
}

}  // namespace

Estimator::Estimator(std::vector<Scope> scopes, bool student)
    : scopes_(std::move(scopes)), forms_(scopes_.size()), student_(student) {
  for (auto& forms : forms_) forms = std::make_shared<FormsByPrecision>();
}

Expr Estimator::track(const Expr& bound) {
  return with_statistics(pair_means(fold(with_closed_forms(fold(bound)))), false);
}

Statistic& Estimator::track(std::size_t scope, const Expr& per_trial, Statistic::Kind kind) {
  const auto simplified = [this](const Expr& side) { return fold(with_closed_forms(side)); };
  return add(scope, map_args(per_trial, simplified), kind, false);
}

Statistic& Estimator::add(std::size_t scope, const Expr& per_trial, Statistic::Kind kind,
                          bool inner) {
  const Expr nested = with_inner_parts(
      per_trial, [this](const Expr& part) { return with_statistics(pair_means(part), true); });
  std::size_t last_round_inside = 0;
  walk(nested, [&](const Node& node) {
    if (node.op == Op::statistic)
      last_round_inside = std::max(last_round_inside, roles_[node.index].round);
  });
  roles_.push_back(
      {scope, inner ? last_round_inside + 1 : 0, last_round_inside > 0 ? nested : nullptr});
  const auto not_yet_known = [](const Expr&) { return enclosed_number(Real::unknown()); };
  return statistics_.emplace_back(scopes_[scope].point, with_inner_parts(nested, not_yet_known),
                                  kind);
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
  Expr known = map_args(expr, [this](const Expr& arg) { return with_closed_forms(arg); });
  if (expr->op != Op::mean) return known;
  const Expr mean = linear_mean(fold(known->args[0]), [&](const Node& column) {
    return closed_form(expr->index, column.text);
  });
  return mean ? mean : known;
}

Expr Estimator::with_statistics(const Expr& expr, bool inner) {
  if (!is_moment(expr->op)) {
    return map_args(expr, [&](const Expr& arg) { return with_statistics(arg, inner); });
  }
  const std::pair identity{inner, fingerprint_of(expr)};
  if (!known_moments_.contains(identity)) {
    add(expr->index, expr->args[0],
        expr->op == Op::mean ? Statistic::Kind::mean : Statistic::Kind::variance, inner);
    known_moments_[identity] = statistics_.size() - 1;
  }
  return make({.op = Op::statistic, .index = known_moments_[identity]});
}

bool Estimator::sum(const Summed& summed, Effort effort, double work_limit) {
  const Precision precision(effort.bits);
  const auto enclosed = [this](const Expr& part) {
    return enclosed_number(enclose_at_working_precision(part));
  };
  std::map<std::size_t, std::vector<std::size_t>> rounds;
  for (const std::size_t s : summed.statistics) {
    // Sums need no independent trials, so all that waits for nothing goes into the first.
    const Role& role = roles_[s];
    rounds[!role.nested ? 1 : role.round == 0 ? roles_.size() : role.round].push_back(s);
  }
  for (const auto& [round, numbers] : rounds) {
    std::vector<Statistic*> statistics;
    for (const std::size_t s : numbers) statistics.push_back(&statistics_[s]);
    std::vector<Statistic> filled;
    filled.reserve(numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const Expr& nested = roles_[numbers[i]].nested;
      if (nested)
        statistics[i] =
            &filled.emplace_back(statistics[i]->with(with_inner_parts(nested, enclosed)));
    }
    const auto report = sum_exactly(*summed.scope, statistics, effort, work_limit);
    if (!report) return false;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (roles_[numbers[i]].nested) statistics_[numbers[i]] = std::move(*statistics[i]);
    }
    summed.scope->point->exact_work += static_cast<std::uint64_t>(report->work);
    work_limit -= report->work;
    sums_.work += report->work;
    sums_.wants_outcomes |= report->wants_outcomes;
  }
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
      if (roles_[s].scope != at) continue;
      if (!with_closest && of_kind(Statistic::Kind::closest_draw)(statistics_[s])) {
        unwanted = &statistics_[s];
      } else {
        here.statistics.push_back(s);
      }
    }
    if (!sum(here, effort_, work_limit)) {
      for (const std::size_t s : here.statistics) statistics_[s].set_exact(std::nullopt);
      continue;
    }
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

std::size_t Estimator::inner_rounds() const {
  std::size_t rounds = 0;
  for (std::size_t s = 0; s < roles_.size(); ++s)
    rounds = std::max(rounds, statistics_[s].is_exact() ? 0 : roles_[s].round);
  return rounds;
}

std::vector<Statistic*> Estimator::begin_round(std::size_t round, double alpha) {
  double inner_means = 0;
  for (std::size_t s = 0; s < roles_.size(); ++s)
    inner_means += roles_[s].round > 0 && !statistics_[s].is_exact() ? 1 : 0;
  std::vector<Statistic*> sampled;
  for (std::size_t s = 0; s < roles_.size(); ++s) {
    if (roles_[s].round != round || statistics_[s].is_exact()) continue;
    sampled.push_back(&statistics_[s]);
    if (!roles_[s].nested) continue;
    Evidence evidence = Evidence::finite_sample;
    const Expr within_intervals = with_inner_parts(roles_[s].nested, [&](const Expr& part) {
      const Estimate inner = estimate(part, alpha / inner_means);
      evidence = std::max(evidence, inner.evidence);
      return estimated_number(inner.value, inner.interval);
    });
    const Expr at_estimates =
        with_inner_parts(roles_[s].nested, [&](const Expr& part) { return number(value(part)); });
    statistics_[s] = statistics_[s].with(within_intervals, at_estimates, evidence);
  }
  return sampled;
}

std::vector<Statistic*> Estimator::sampled_inside(const Statistic& statistic) {
  std::size_t s = 0;
  while (&statistics_[s] != &statistic) ++s;
  if (!roles_[s].nested) return {};
  std::vector<Statistic*> inside = sampled_in(roles_[s].nested);
  for (std::size_t i = 0, direct = inside.size(); i < direct; ++i) {
    for (Statistic* deeper : sampled_inside(*inside[i])) inside.push_back(deeper);
  }
  return inside;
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

Real Estimator::enclose_at_working_precision(const Expr& tracked) const {
  const Expr precise = at_working_precision(tracked);
  bool rests_on_a_tie = false;
  Real enclosure = enclosure_from(precise, [&](const Node& node) -> const Real& {
    rests_on_a_tie = rests_on_a_tie || statistics_[node.index].untied_mean().has_value();
    return statistics_[node.index].exact_mean();
  });
  if (!rests_on_a_tie || enclosure.is_zero()) return enclosure;
  // A mean that was taken for 0 may make a tie. It may be no smaller than what it is compared with.
  return enclosure_from(precise, [&](const Node& node) -> const Real& {
    const std::optional<Real>& untied = statistics_[node.index].untied_mean();
    return untied ? *untied : statistics_[node.index].exact_mean();
  });
}

Real Estimator::enclose(const Expr& tracked) const {
  if (!is_exact(tracked)) return Real::unknown();
  const Precision precision(effort_.bits);
  return enclose_at_working_precision(tracked);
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
    const Estimate mean = statistic.mean(alpha_each, false);
    return mean.evidence <= Evidence::finite_sample ? mean.interval
                                                    : statistic.capped_limit(alpha_each);
  });
}

}  // namespace genbound
