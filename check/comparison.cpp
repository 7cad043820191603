#include "check/comparison.hpp"

#include <fmt/format.h>

#include "check/algebra.hpp"
#include "check/evaluate.hpp"
#include "check/statement.hpp"
#include "io/error.hpp"
#include "theory/confidence.hpp"
#include "theory/tolerance.hpp"

namespace genbound {
namespace {

/// A statement about every draw is tried on this many, if the budget allows.
constexpr std::uint64_t draws_to_watch = 4096;
constexpr double smallest_probability = 1e-300;
/// The relative error of a long sum.
constexpr double cancellation = 1e-13;

Expr difference(const Expr& a, const Expr& b) {
  return make(Op::subtract, {a, b});
}

Estimate ratio_of(const Estimate& a, const Estimate& b) {
  if (!(a.value >= 0 && b.value > 0 && b.value < infinity)) return {};
  return {a.value / b.value, interval::intersect(a.interval / b.interval, non_negative),
          std::max(a.evidence, b.evidence)};
}

}  // namespace

Comparison::Comparison(const Expr& bound, std::vector<Scope> scopes,
                       const ComparisonOptions& options)
    : estimator_(std::move(scopes), options.student), options_(options), size_(bound->size) {
  check_statement(bound);
  const Expr statement = with_constant(bound, options.constant);
  if (statement->op == Op::always) {
    form_ = Form::every_draw;
    finding_.allowed_failure = 0;
    finding_.of_every_draw = true;
    const Expr condition = statement->args[0];
    set_up_event(make(Op::logical_not, {condition}), condition, statement->index);
  } else {
    const auto [smaller, larger, reversed] = sides_of(statement);
    reversed_ = reversed;
    identity_ = statement->op == Op::equal;
    strict_ = options.is_assumption && (statement->op == Op::less || statement->op == Op::greater);
    const auto is_probability = [&](const Expr& side, const Expr& other) {
      return !identity_ && side->op == Op::mean && !contains(other, Op::mean) &&
             is_event(side->args[0], *estimator_.scopes()[side->index].point->simulation);
    };
    of_success_ = is_probability(larger, smaller);
    if (of_success_ || is_probability(smaller, larger)) {
      form_ = Form::probability;
      const Expr& probability = of_success_ ? larger : smaller;
      const Expr event = probability->args[0];
      written_probability_ = fold(of_success_ ? smaller : larger)->value;
      finding_.allowed_failure = of_success_ ? complement(smaller) : written_probability_;
      required_success_ = of_success_ ? written_probability_ : complement(larger);
      set_up_event(of_success_ ? make(Op::logical_not, {event}) : event, event, probability->index);
    } else {
      set_up_means(fold(smaller), fold(larger));
      magnitudes_ = {estimator_.track(magnitude(difference(smaller, larger), 0)),
                     estimator_.track(magnitude(difference(smaller, larger), 0.1))};
    }
  }
  if (contains(bound, Op::name)) set_up_constant(bound);
  for (const Expr& gauge : options.gauges) {
    size_ += gauge->size;
    gauges_.push_back(estimator_.track(with_constant(gauge, options.constant)));
  }

  // Outcomes far less likely than the allowed failure cannot matter, even all together.
  const double cutoff =
      form_ == Form::probability
          ? std::min(1e-40, 1e-20 * (required_success_ > 0
                                         ? std::min(required_success_, finding_.allowed_failure)
                                         : finding_.allowed_failure))
          : 0;
  estimator_.try_enumeration(std::max(cutoff, smallest_probability), options.enumeration_limit);
  if (!estimator_.needs_trials()) take({});
}

void Comparison::set_up_event(const Expr& failure, const Expr& event, std::size_t scope) {
  const Expr rate = fold(mean_on(scope, failure));
  margin_range_ =
      proven_range(difference(rate, number(finding_.allowed_failure)), estimator_.scopes());
  smaller_ = estimator_.track(rate);
  larger_ = number(finding_.allowed_failure);
  margin_ = difference(smaller_, larger_);
  if (required_success_ < 0.5) {
    const Expr success = fold(mean_on(scope, make(Op::logical_not, {failure})));
    margin_range_ =
        proven_range(difference(number(required_success_), success), estimator_.scopes());
    success_ = estimator_.track(success);
    margin_ = difference(number(required_success_), success_);
  }
  if (!is_inequality(event)) return;
  // Turn the event's sides so that the claim wants the first to be the smaller.
  Sides sides = sides_of(event);
  if (form_ == Form::probability && !of_success_)
    sides = {sides.larger, sides.smaller, !sides.reversed};
  closest_reversed_ = sides.reversed;
  closest_ = &estimator_.track(scope, difference(fold(sides.smaller), fold(sides.larger)),
                               Statistic::Kind::closest_draw);
  bound_ = estimator_.track(mean_on(scope, event->args[1]));
}

void Comparison::set_up_means(const Expr& smaller, const Expr& larger) {
  Expr margin = difference(smaller, larger);
  if (contains(margin, Op::mean))
    margin_range_ = proven_range(pair_means(margin), estimator_.scopes());
  if (const auto fraction = identity_ ? std::nullopt : as_fraction(margin)) {
    margin = fraction->numerator;
    denominator_ = estimator_.track(fraction->denominator);
  }
  smaller_ = estimator_.track(smaller);
  larger_ = estimator_.track(larger);
  bound_ = reversed_ ? smaller_ : larger_;
  margin_ = estimator_.track(margin);
  if (options_.tolerance)
    tolerance_ = estimator_.track(with_constant(options_.tolerance, options_.constant));

  if (std::isinf(options_.variance)) {
    for (Statistic& statistic : estimator_.statistics()) statistic.set_variance(infinity);
  }
  const auto sampled = estimator_.sampled_in(margin_);
  const auto margin_at = [&](double mean) {
    return value_of(margin_, [mean](const Node&) { return mean; });
  };
  const double slope = margin_at(1) - margin_at(0);
  const bool linear = sampled.size() == 1 && !denominator_ && is_affine(margin_, Op::statistic);
  if (std::isfinite(options_.variance) && !sampled.empty()) {
    if (!linear) fail("'variance' needs a statement that is linear in its means");
    sampled[0]->set_variance(options_.variance / (slope * slope));
  }
  if (linear && !identity_) sampled[0]->set_boundary(-margin_at(0) / slope);
}

void Comparison::set_up_constant(const Expr& bound) {
  const auto [smaller, larger, reversed] = sides_of(fitted_inequality(bound));
  const Expr offset = with_constant(larger, 0);
  const Expr unit = make(Op::max, {difference(with_constant(larger, 1), offset), number(0)});
  const Expr needed = fold(make(Op::divide, {difference(smaller, offset), unit}));
  if (fitted_inequality(bound) == bound) {
    needed_mean_ = estimator_.track(needed);
  } else {
    needed_per_trial_ =
        &estimator_.track(sides_of(bound).larger->index, needed, Statistic::Kind::quantile);
  }
}

bool Comparison::watches_every_draw() const {
  return form_ == Form::every_draw && finding_.verdict == Verdict::holds &&
         estimator_.needs_trials();
}

void Comparison::take(const Look& look) {
  if (needed_mean_)
    finding_.needed_constant = estimator_.estimate_jointly(needed_mean_, look.alpha);
  if (needed_per_trial_ != nullptr && !std::isnan(finding_.allowed_failure)) {
    const double level = std::clamp(1 - finding_.allowed_failure, 0.0, 1.0);
    finding_.needed_constant = needed_per_trial_->quantile(level, look.alpha);
  }
  if (finding_.verdict == Verdict::inconclusive || watches_every_draw()) {
    finding_.trials = look.trials;
    finding_.alpha_spent += look.alpha;
    finding_.note.clear();
    estimate_sides(look.alpha);
    if (form_ == Form::every_draw) {
      decide_every_draw();
    } else {
      decide_means(look.alpha);
    }
    if (finding_.verdict == Verdict::inconclusive) explain_non_finite();
  }

  const bool undecided = finding_.verdict == Verdict::inconclusive;
  const bool out_of_reach =
      undecided && form_ == Form::probability && smaller_value_.value == 0 && !finding_.error &&
      confidence::trials_to_certify(finding_.allowed_failure, look.last_alpha) >
          static_cast<double>(look.last_trials);
  if (out_of_reach)
    finding_.note = "no failure seen, but the allowed failure is too rare to sample";
  const bool collecting = (finding_.needed_constant && look.trials < Statistic::kept_values) ||
                          (watches_every_draw() && look.trials < draws_to_watch);
  wants_trials_ = estimator_.needs_trials() && !finding_.error && look.trials < look.last_trials &&
                  ((undecided && !out_of_reach) || collecting);
}

void Comparison::restore(const Standing& standing) {
  finding_ = standing.finding;
  gauge_values_ = standing.gauges;
  bound_value_ = standing.bound;
  wants_trials_ = standing.wants_trials;
}

void Comparison::estimate_sides(double alpha) {
  smaller_value_ = estimator_.estimate_jointly(smaller_, alpha);
  larger_value_ = estimator_.estimate_jointly(larger_, alpha);
  if (bound_) bound_value_ = estimator_.estimate_jointly(bound_, alpha);
  gauge_values_.clear();
  for (const Expr& gauge : gauges_)
    gauge_values_.push_back(estimator_.estimate_jointly(gauge, alpha));
  finding_.tightness = ratio_of(smaller_value_, larger_value_);
  finding_.score = relative_excess(smaller_value_.value, larger_value_.value);
  if (identity_) finding_.score = std::abs(finding_.score) - exact_tolerance;

  std::pair sides{smaller_value_, larger_value_};
  bool reversed = reversed_;
  if (form_ != Form::means) {
    const Estimate& failure = finding_.failure.emplace(smaller_value_);
    const Tally::Draw closest = closest_ != nullptr ? closest_->tally().closest : Tally::Draw{};
    if (failure.value == 0 && failure.evidence != Evidence::exact)
      finding_.tightness.value = undefined;
    // Where nothing fails, the closest draw tells a search which way to go.
    if (failure.value == 0) finding_.score = -1 + (std::max(closest.excess, -1.0) + 1) / 100;
    const Estimate success =
        success_
            ? estimator_.estimate(success_, alpha)
            : Estimate{1 - failure.value, Interval::point(1) - failure.interval, failure.evidence};
    const Estimate written = Estimate::exactly(written_probability_);
    if (form_ == Form::probability) {
      sides = of_success_ ? std::pair{written, success} : std::pair{failure, written};
    } else if (closest_ == nullptr) {
      sides = {success, Estimate::exactly(1)};
    } else {
      sides = {Estimate::exactly(closest.smaller), Estimate::exactly(closest.larger)};
      reversed = closest_reversed_;
      finding_.tightness = ratio_of(sides.first, sides.second);
      finding_.score =
          failure.value > 0 ? std::max(closest.excess, 1e-9) : std::min(closest.excess, 0.0);
    }
  }
  finding_.lhs = reversed ? sides.second : sides.first;
  finding_.rhs = reversed ? sides.first : sides.second;
}

void Comparison::decide_every_draw() {
  finding_.margin = smaller_value_;
  finding_.cannot_fail = margin_range_.hi <= 0;
  finding_.evidence = finding_.cannot_fail ? Evidence::exact : smaller_value_.evidence;
  finding_.verdict = std::isnan(smaller_value_.value) ? Verdict::inconclusive
                     : smaller_value_.value > 0       ? Verdict::violated
                                                      : Verdict::holds;
}

void Comparison::decide_means(double alpha) {
  const Expr used = denominator_ ? make(Op::add, {margin_, denominator_}) : margin_;
  const double alpha_each =
      alpha / std::max<double>(1, static_cast<double>(estimator_.sampled_in(used).size()));
  Estimate margin = estimator_.estimate(margin_, alpha_each);
  if (denominator_) {
    const Estimate scale = estimator_.estimate(denominator_, alpha_each);
    margin = {margin.value / scale.value, margin.interval / scale.interval,
              std::max(margin.evidence, scale.evidence)};
    if (margin.evidence == Evidence::exact) margin = Estimate::exactly(margin.value);
    if (scale.interval.contains(0)) finding_.note = "a denominator's interval contains zero";
  }
  if (const Interval limit = estimator_.capped_limit(margin_, alpha_each);
      limit.lo > 0 && margin.evidence != Evidence::exact) {
    margin = {margin.value, limit, Evidence::finite_sample};
  }
  finding_.margin = margin;
  decide_from(margin);

  // The ranges speak only of defined values.
  if (identity_ || std::isnan(margin.value)) return;
  finding_.cannot_fail = strict_ ? margin_range_.hi < 0 : margin_range_.hi <= 0;
  if (finding_.cannot_fail) finding_.score = -1;
  if (margin.evidence != Evidence::exact && (finding_.cannot_fail || margin_range_.lo > 0)) {
    finding_.verdict = finding_.cannot_fail ? Verdict::holds : Verdict::violated;
    finding_.evidence = Evidence::exact;
  }
}

void Comparison::decide_from(const Estimate& margin) {
  finding_.evidence = margin.evidence;
  finding_.verdict = Verdict::inconclusive;
  const double a = success_ ? required_success_ : smaller_value_.value;
  const double b = success_ ? estimator_.value(success_) : larger_value_.value;
  if (std::isnan(a) || std::isnan(b)) return;
  const auto size = [](double x) { return std::isfinite(x) ? std::abs(x) : 0; };
  const double scale = std::max(size(a), size(b));
  // A side that should be 0 comes out as the rounding error of its terms.
  const Expr& terms = magnitudes_[margin.evidence == Evidence::exact ? 0 : 1];
  const double rounding =
      std::max(exact_tolerance * scale, terms ? cancellation * size(estimator_.value(terms)) : 0);
  const Interval interval =
      margin.evidence == Evidence::exact ? Interval::point(a == b ? 0 : a - b) : margin.interval;
  finding_.tight = interval.lo >= -rounding && interval.hi <= rounding;

  if (identity_) {
    const double tolerance = tolerance_ ? estimator_.value(tolerance_) : 0.01 * scale;
    if (interval.lo > rounding || interval.hi < -rounding) {
      finding_.verdict = Verdict::violated;
    } else if (finding_.tight || (interval.lo >= -tolerance && interval.hi <= tolerance)) {
      finding_.verdict = Verdict::holds;
    }
  } else if (finding_.tight) {
    finding_.verdict = strict_ ? Verdict::violated : Verdict::holds;
  } else if (interval.lo > 0) {
    finding_.verdict = Verdict::violated;
  } else if (interval.hi <= 0) {
    finding_.verdict = Verdict::holds;
  }
}

void Comparison::explain_non_finite() {
  for (const Expr& tracked : {margin_, smaller_, larger_}) {
    for (const Statistic* statistic : estimator_.sampled_in(tracked)) {
      if (statistic->non_finite() > 0) {
        finding_.error = true;
        finding_.note = fmt::format(
            "{} of {} trials are not finite: the run diverges, or the "
            "expression is undefined on them",
            statistic->non_finite(), finding_.trials);
        return;
      }
      if (statistic->is_heavy_tailed() && tracked == margin_) {
        finding_.note =
            "one trial supplies over 10% of the spread of an unbounded mean: its tails are heavy, "
            "or the trials too few, for any interval without a proven range";
      }
    }
  }
  for (const Estimate* side : {&smaller_value_, &larger_value_}) {
    if (!std::isnan(side->value)) continue;
    // More trials may move an estimate back into a function's domain, unless they all agree.
    const auto sampled = estimator_.sampled_in(side == &smaller_value_ ? smaller_ : larger_);
    finding_.error = finding_.error ||
                     std::all_of(sampled.begin(), sampled.end(), [](const Statistic* statistic) {
                       return statistic->tally().finite.squared_deviations == 0;
                     });
    finding_.note = "a side is undefined: 0/0, or the root or logarithm of a negative number";
  }
}

}  // namespace genbound
