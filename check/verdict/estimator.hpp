#pragma once

#include <deque>

#include "check/verdict/exact_sum.hpp"

namespace genbound {

/// Estimates functions of means on one cell: exactly where the simulation can, else from trials.
class Estimator {
 public:
  Estimator(std::vector<Scope> scopes, bool student);

  const std::vector<Scope>& scopes() const { return scopes_; }
  std::deque<Statistic>& statistics() { return statistics_; }

  /// Takes over the means of a bound expression. The result is what `estimate` takes.
  Expr track(const Expr& bound);
  Statistic& track(std::size_t scope, const Expr& per_trial, Statistic::Kind kind);

  /// Makes the statistics exact where the simulation can list its outcomes within the limit. The
  /// closest draw is looked for only if `with_closest`.
  void try_sums(double work_limit, bool with_closest);
  /// Sums again, with more outcomes or more bits. False if that would take the work beyond the
  /// limit.
  bool refine_sums(double work_limit);
  void give_up_sums();
  bool needs_trials() const;

  /// The statistics of a tracked expression that are not exact.
  std::vector<Statistic*> sampled_in(const Expr& tracked);

  /// Whether it has no such statistic.
  bool is_exact(const Expr& tracked) const;
  /// For an expression that is exact.
  Real enclose(const Expr& tracked) const;
  double value(const Expr& tracked) const;
  /// Gives each sampled mean the level `alpha_each`, and carries the intervals through.
  Estimate estimate(const Expr& tracked, double alpha_each) const;
  /// Divides `alpha` among the sampled means.
  Estimate estimate_jointly(const Expr& tracked, double alpha);
  /// As `estimate`, but from finite-sample limits alone. Those may be on one side, or missing.
  Interval guaranteed_limits(const Expr& tracked, double alpha_each) const;

 private:
  /// The statistics of one scope that an exact sum gives.
  struct Summed {
    const Scope* scope;
    std::vector<Statistic*> statistics;
  };
  /// A scope's closed forms, by the precision that they were worked out at.
  using FormsByPrecision = std::map<long, ClosedForms>;

  Expr closed_form(std::size_t scope, const std::string& quantity) const;
  Expr with_closed_forms(const Expr& expr) const;
  Expr with_statistics(const Expr& expr);
  bool sum(const Summed& summed, Effort effort, double work_limit);

  std::vector<Scope> scopes_;
  std::vector<std::shared_ptr<FormsByPrecision>> forms_;
  bool student_;
  std::deque<Statistic> statistics_;
  std::vector<std::size_t> scope_of_;
  std::map<std::uint64_t, std::size_t> means_by_fingerprint_;
  std::vector<Summed> summed_;
  Effort effort_;
  SumReport sums_;
};

}  // namespace genbound
