#pragma once

#include <deque>

#include "check/statistic.hpp"

namespace genbound {

/// Estimates functions of means on one cell: exactly where the simulation can, else from trials.
class Estimator {
 public:
  Estimator(std::vector<Scope> scopes, bool student)
      : scopes_(std::move(scopes)), student_(student) {}

  const std::vector<Scope>& scopes() const { return scopes_; }
  std::deque<Statistic>& statistics() { return statistics_; }

  /// Takes over the means of a bound expression. The result is what `estimate` takes.
  Expr track(const Expr& bound);
  Statistic& track(std::size_t scope, const Expr& per_trial, Statistic::Kind kind);

  /// Makes the statistics exact if the simulation can list its outcomes within the limit.
  void try_enumeration(double cutoff, double work_limit);
  bool needs_trials() const;

  /// The statistics of a tracked expression that are not exact.
  std::vector<Statistic*> sampled_in(const Expr& tracked);

  double value(const Expr& tracked) const;
  /// Gives each sampled mean the level `alpha_each`, and carries the intervals through.
  Estimate estimate(const Expr& tracked, double alpha_each) const;
  /// Divides `alpha` among the sampled means.
  Estimate estimate_jointly(const Expr& tracked, double alpha);
  /// The finite-sample limit from capped values, where there is one.
  Interval capped_limit(const Expr& tracked, double alpha_each) const;

 private:
  Expr with_closed_forms(const Expr& expr) const;
  Expr with_statistics(const Expr& expr);

  std::vector<Scope> scopes_;
  bool student_;
  std::deque<Statistic> statistics_;
};

}  // namespace genbound
