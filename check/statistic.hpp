#pragma once

#include "check/binding.hpp"
#include "theory/moments.hpp"

namespace genbound {

/// (a − b)/(|a| + |b|): from −1 to 1, and meaningful when a side is negative or infinite.
double relative_excess(double a, double b);

/// What has been seen of one per-trial value.
struct Tally {
  Moments finite;
  /// The values cut off at the statistic's cap.
  Moments capped;
  std::uint64_t not_numbers = 0;
  std::uint64_t plus_infinities = 0;
  std::uint64_t minus_infinities = 0;
  /// Σ probability·value, over enumerated outcomes.
  double weighted_sum = 0;
  /// The values themselves, from trial `first` on, where the statistic needs them.
  std::vector<double> values;
  std::uint64_t first = 0;

  struct Draw {
    double excess = -infinity;
    double smaller = undefined;
    double larger = undefined;
  } closest;
};

/// One per-trial expression on one simulation, and the interval for its mean or quantile.
class Statistic {
 public:
  enum class Kind {
    mean,
    /// Keeps the first `kept_values` values.
    quantile,
    /// The expression is a − b; keeps the draw on which a comes closest to passing b.
    closest_draw,
  };
  static constexpr std::uint64_t kept_values = 4096;

  Statistic(std::shared_ptr<Point> point, Expr per_trial, Kind kind);

  Point& point() const { return *point_; }
  const Expr& per_trial() const { return per_trial_; }
  Kind kind() const { return kind_; }
  bool is_exact() const { return exact_; }
  const Tally& tally() const { return tally_; }
  std::uint64_t non_finite() const;

  /// A proven limit on the variance, which gives an unbounded value a finite-sample interval.
  /// Infinite where the variance is known to be.
  void set_variance(double variance);
  /// For a value with a limit on one side: the mean that would put the claim on its boundary.
  /// Values far beyond it are cut off, which gives a finite-sample limit on that same side.
  void set_boundary(double mean);

  /// Safe to call from several threads. With `probabilities`, the trials are enumerated outcomes.
  Tally digest(const Trials& trials, std::span<const double> probabilities = {}) const;
  void merge(const Tally& chunk);
  /// Declares that all outcomes have been enumerated.
  void set_exact() { exact_ = true; }

  double mean() const;
  /// The best interval that the value allows; Student's if `student`, or if nothing better exists.
  Estimate mean(double alpha, bool student) const;
  /// A finite-sample limit on one side, from the capped values. Without a cap, the whole line.
  Interval capped_limit(double alpha) const;
  Estimate quantile(double level, double alpha) const;
  /// Whether one trial supplies so much of the spread that Student's interval is withheld.
  bool is_heavy_tailed() const;

 private:
  std::shared_ptr<Point> point_;
  Expr per_trial_;
  Kind kind_;
  Interval range_;
  Interval loose_range_;
  bool event_;
  bool exact_ = false;
  double variance_ = undefined;
  std::optional<Interval> cap_;
  Tally tally_;
  std::vector<double> group_sums_;
};

/// The proven range of a bound expression, per-trial or a function of means.
Interval proven_range(const Expr& expr, const std::vector<Scope>& scopes);

}  // namespace genbound
