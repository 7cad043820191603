// What one look at a comparison decides, and what it reports.

#include <fmt/format.h>

#include <utility>

#include "check/language/evaluate.hpp"
#include "check/verdict/comparison.hpp"

namespace genbound {
namespace {

Estimate ratio_of(const Estimate& a, const Estimate& b) {
  if (!(a.value >= 0 && b.value > 0 && b.value < infinity)) return {};
  return {a.value / b.value, interval::intersect(a.interval / b.interval, non_negative),
          std::max(a.evidence, b.evidence)};
}

Order against_zero(Interval x) {
  return order(x, Interval::point(0));
}

/// Whether the double has lost the number, by overflow or underflow.
bool is_beyond_a_double(const Real& x) {
  return x.is_finite() && x.has_bits(10) && !x.is_zero() && !std::isnormal(x.value());
}

}  // namespace

void Comparison::estimate_sides(double alpha) {
  smaller_value_ = estimator_.estimate_jointly(smaller_, alpha);
  larger_value_ = estimator_.estimate_jointly(larger_, alpha);
  if (bound_) bound_value_ = estimator_.estimate_jointly(bound_, alpha);
  gauge_values_.clear();
  for (const Expr& gauge : gauges_)
    gauge_values_.push_back(estimator_.estimate_jointly(gauge, alpha));
  finding_.tightness = ratio_of(smaller_value_, larger_value_);
  finding_.score = relative_excess(smaller_value_.value, larger_value_.value);
  if (identity_) {
    const double sizes = std::abs(smaller_value_.value) + std::abs(larger_value_.value);
    const double excess = estimator_.value(test_) * unit_->value;
    finding_.score = excess == 0 ? 0 : std::clamp(excess / sizes, -1.0, 1.0);
  }

  std::pair sides{smaller_value_, larger_value_};
  bool reversed = reversed_;
  if (form_ != Form::means) {
    const Estimate& failure = finding_.failure.emplace(smaller_value_);
    const Tally::Draw closest = closest_ != nullptr ? closest_->tally().closest : Tally::Draw{};
    if (failure.value == 0 && failure.evidence != Evidence::exact)
      finding_.tightness.value = undefined;
    // Where nothing fails, the closest draw tells a search which way to go.
    if (failure.value == 0) finding_.score = -1 + (std::clamp(closest.excess, -1.0, 0.0) + 1) / 100;
    const Estimate success = estimator_.estimate(make(Op::subtract, {number(1), smaller_}), alpha);
    if (form_ == Form::probability) {
      sides = of_success_ ? std::pair{written_probability_, success}
                          : std::pair{failure, written_probability_};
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

Verdict Comparison::verdict_for(Order test) const {
  const Interval holds = interval::truth(test, {.below = true, .at = !strict_});
  if (holds.lo != holds.hi) return Verdict::inconclusive;
  return holds.lo == 1 ? Verdict::holds : Verdict::violated;
}

RealOrder Comparison::exact_order() const {
  // Means that cancel in the margin must still be numbers, and infinite ones have no difference.
  if (estimator_.is_exact(smaller_) && estimator_.is_exact(larger_)) {
    const Real smaller = estimator_.enclose(smaller_);
    const Real larger = estimator_.enclose(larger_);
    if (!smaller.is_finite() || !larger.is_finite()) {
      const RealOrder sides = order(smaller, larger);
      return identity_ && sides.defined ? RealOrder{{.at = sides.at, .above = !sides.at}} : sides;
    }
  }
  return order(estimator_.enclose(test_), 0);
}

void Comparison::decide_exactly() {
  const RealOrder test = exact_order();
  const Real margin = estimator_.enclose(margin_);
  const bool defined =
      test.defined && !std::isnan(smaller_value_.value) && !std::isnan(larger_value_.value);
  finding_.margin = {margin.value(), margin.interval()};
  finding_.evidence = Evidence::exact;
  finding_.verdict = defined ? verdict_for(test) : Verdict::inconclusive;
  if (finding_.verdict == Verdict::inconclusive) {
    if (test.at) {
      finding_.note =
          "the sides cannot be told apart: the exact sum is too long, or a constant is known to "
          "too few digits";
    }
    finding_.score = std::min(finding_.score, 0.0);
    return;
  }
  finding_.tight = form_ != Form::every_draw && (margin.is_zero() || (test.at && !identity_));
  if (!estimator_.is_exact(smaller_) || !estimator_.is_exact(larger_)) return;

  // Doubles may have lost the sides, or their difference.
  const Real smaller = estimator_.enclose(smaller_);
  const Real larger = estimator_.enclose(larger_);
  const bool lost = is_beyond_a_double(smaller) || is_beyond_a_double(larger);
  if (lost && form_ != Form::every_draw && smaller.is_finite() && larger.is_finite()) {
    finding_.note = fmt::format("beyond a double, the sides compared are {} and {}",
                                smaller.text(4), larger.text(4));
    if (!identity_) finding_.score = (margin / (real::abs(smaller) + real::abs(larger))).value();
    const Real ratio = smaller / larger;
    if (!order(smaller, 0).below && !order(larger, 0).below && ratio.is_finite())
      finding_.tightness = {ratio.value(), ratio.interval()};
  } else if (!finding_.tight && margin.has_bits(10) && margin.is_finite() &&
             margin.log2_size() < smaller.log2_size() - 24) {
    finding_.note = "the sides differ by " + real::abs(margin).text(4);
  }
  if (finding_.verdict == Verdict::violated) {
    if (!(finding_.score > 0)) finding_.score = std::numeric_limits<double>::min();
  } else if (!(finding_.score <= 0)) {
    finding_.score = 0;
  }
}

void Comparison::decide_every_draw() {
  finding_.margin = smaller_value_;
  finding_.verdict = std::isnan(smaller_value_.value) ? Verdict::inconclusive
                     : smaller_value_.value > 0       ? Verdict::violated
                                                      : Verdict::holds;
  // One draw can break it, but no number of draws can show that none does.
  finding_.evidence = finding_.verdict == Verdict::violated
                          ? std::max(Evidence::finite_sample, failures_->inner_evidence())
                          : Evidence::sampled;
  if (finding_.verdict != Verdict::holds || failures_->tally().too_close == 0) return;
  if (failures_->has_sampled_inner_means()) {
    finding_.verdict = Verdict::inconclusive;
  } else {
    finding_.note = fmt::format("on {} draws the sides are within the simulator's rounding",
                                failures_->tally().too_close);
  }
}

void Comparison::decide_from_trials(double alpha) {
  const Expr used = denominator_ ? make(Op::divide, {numerator_, denominator_}) : test_;
  const double alpha_each =
      alpha / std::max<double>(1, static_cast<double>(estimator_.sampled_in(used).size()));
  Estimate test = estimator_.estimate(used, alpha_each);
  if (denominator_ && estimator_.estimate(denominator_, alpha_each).interval.contains(0))
    finding_.note = "a denominator's interval contains zero";
  if (test.evidence > Evidence::finite_sample) {
    const Interval limits = estimator_.guaranteed_limits(used, alpha_each);
    if (limits.lo > 0 || (options_.student && limits.hi < 0))
      test = {test.value, limits, Evidence::finite_sample};
  }
  const Number& unit = *(denominator_ ? fraction_unit_ : unit_)->number;
  finding_.margin = identity_ ? estimator_.estimate(margin_, alpha_each)
                              : Estimate{test.value * unit.value.value(),
                                         test.interval * unit.range, test.evidence};
  finding_.evidence = std::max(test.evidence, Evidence::finite_sample);
  finding_.verdict =
      std::isnan(test.value) ? Verdict::inconclusive : verdict_for(against_zero(test.interval));

  for (const Statistic* statistic : estimator_.sampled_in(used)) {
    if (!statistic->tally().variance.is_contradicted()) continue;
    finding_.verdict = Verdict::inconclusive;
    finding_.error = true;
    finding_.note = "the trials contradict the declared variance; raise it, or leave it out";
  }
}

void Comparison::decide_from_ranges() {
  // The ranges speak only of defined values.
  if (identity_ || finding_.error || std::isnan(finding_.margin.value)) return;
  const Verdict verdict = verdict_for(against_zero(margin_range_));
  finding_.cannot_fail = verdict == Verdict::holds;
  if (finding_.cannot_fail && form_ != Form::every_draw) finding_.score = -1;
  const bool settled =
      finding_.evidence == Evidence::exact && finding_.verdict != Verdict::inconclusive;
  if (verdict == Verdict::inconclusive || settled) return;
  finding_.verdict = verdict;
  finding_.evidence = Evidence::exact;
  finding_.note.clear();
}

bool Comparison::seeks_rare_failures() const {
  return options_.rare_work && !options_.is_assumption && failures_ != nullptr &&
         !failures_->is_exact() && needed_per_trial_ == nullptr;
}

bool Comparison::may_tilt() const {
  return seeks_rare_failures() && options_.rare_work > 0 && inner_rounds() == 0;
}

/// Tilted trials give a lower limit alone, so they can show a violation and nothing else.
void Comparison::decide_by_tilting(const Look& look, double alpha) {
  constexpr double plainly_seen = 8;
  finding_.tilted = false;
  if (finding_.error || (finding_.verdict != Verdict::inconclusive && !watches_every_draw()) ||
      finding_.cannot_fail)
    return;
  const auto trials = static_cast<double>(look.trials);
  const bool is_rare = smaller_value_.value * trials < plainly_seen;
  if (!std::exchange(has_tried_tilting_, true) && is_rare &&
      finding_.allowed_failure * trials < plainly_seen) {
    const bool with_sides = form_ == Form::every_draw && closest_ != nullptr;
    rare_ =
        RareFailure::learn(failures_->point(), {failures_->per_trial(), finding_.allowed_failure,
                                                with_sides ? closest_->per_trial() : nullptr,
                                                std::clamp<std::size_t>(look.trials, 256, 4096),
                                                options_.rare_work.value_or(0)});
  }
  if (rare_ && !rare_->sample(look.trials)) rare_.reset();
  if (!rare_) return;

  const Tally::Draw& closest = rare_->closest();
  if (rare_->failures() == 0) {
    if (form_ == Form::every_draw)
      finding_.score = std::max(finding_.score, std::min(closest.excess, 0.0));
    return;
  }
  Estimate chance = rare_->chance(alpha);
  const bool violated = form_ == Form::every_draw || chance.interval.lo > larger_value_.interval.hi;
  if (!violated && !is_rare) return;
  chance.interval.hi = std::max(smaller_value_.interval.hi, chance.value);
  finding_.tilted = true;
  finding_.failure = chance;
  finding_.margin = {chance.value - larger_value_.value, chance.interval - larger_value_.interval,
                     chance.evidence};
  finding_.evidence = chance.evidence;
  finding_.verdict = violated ? Verdict::violated : Verdict::inconclusive;
  finding_.note.clear();
  if (!std::isnan(closest.smaller)) {
    finding_.lhs = Estimate::exactly(closest_reversed_ ? closest.larger : closest.smaller);
    finding_.rhs = Estimate::exactly(closest_reversed_ ? closest.smaller : closest.larger);
    finding_.tightness =
        ratio_of(Estimate::exactly(closest.smaller), Estimate::exactly(closest.larger));
    finding_.score = std::max(closest.excess, 1e-9);
    return;
  }
  const Estimate success{1 - chance.value, Interval::point(1) - chance.interval, chance.evidence};
  const bool is_success = of_success_ || form_ == Form::every_draw;
  const bool on_the_left = form_ == Form::every_draw || reversed_ == of_success_;
  (on_the_left ? finding_.lhs : finding_.rhs) = is_success ? success : chance;
  finding_.tightness = ratio_of(chance, larger_value_);
  finding_.score = relative_excess(chance.value, larger_value_.value);
}

bool Comparison::explain(const Statistic& statistic, bool in_margin) {
  const std::uint64_t too_close = statistic.tally().too_close;
  if (statistic.non_finite() > 0) {
    finding_.note = fmt::format(
        "{} of {} {} are not finite: the run diverges, or the "
        "expression is undefined on them, or within rounding of that",
        statistic.non_finite(), statistic.is_of_pairs() ? finding_.trials / 2 : finding_.trials,
        statistic.is_of_pairs() ? "pairs of trials" : "trials");
    return finding_.error = true;
  }
  if (!in_margin) return false;
  if (too_close > 0 && statistic.has_sampled_inner_means()) {
    finding_.note = fmt::format("the interval of an inner mean leaves {} of {} trials open",
                                too_close, finding_.trials);
  } else if (statistic.is_heavy_tailed()) {
    finding_.note =
        "one trial supplies over 10% of the spread of an unbounded mean: its tails are heavy, "
        "or the trials too few, for any interval without a proven range";
  } else if (too_close > 0) {
    finding_.note = fmt::format("on {} of {} trials the event is within the simulator's rounding",
                                too_close, finding_.trials);
  }
  return false;
}

void Comparison::explain_undecided() {
  if (finding_.error) return;
  for (const Expr& tracked : {margin_, smaller_, larger_}) {
    for (const Statistic* statistic : estimator_.sampled_in(tracked)) {
      if (explain(*statistic, tracked == margin_)) return;
      for (const Statistic* inner : estimator_.sampled_inside(*statistic)) {
        if (explain(*inner, tracked == margin_)) return;
      }
    }
  }
  for (const Expr& side : {smaller_, larger_}) {
    const bool exact = estimator_.is_exact(side);
    if (exact ? !estimator_.enclose(side).is_undefined() : !std::isnan(estimator_.value(side)))
      continue;
    // More trials may move an estimate back into a function's domain, unless they all agree.
    const auto sampled = estimator_.sampled_in(side);
    finding_.error = finding_.error ||
                     std::all_of(sampled.begin(), sampled.end(), [](const Statistic* statistic) {
                       return statistic->is_constant();
                     });
    finding_.note =
        "a side is undefined: 0/0, the root or logarithm of a negative number, or the slope of "
        "what is not positive";
  }
}

}  // namespace genbound
