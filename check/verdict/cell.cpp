#include "check/verdict/cell.hpp"
#include "check/language/statement.hpp"

#include "base/error.hpp"
#include "check/language/evaluate.hpp"

namespace genbound {
namespace {

Finding decided(bool met, std::string note = "") {
  return {.verdict = met ? Verdict::holds : Verdict::violated,
          .score = met ? -1.0 : 1.0,
          .note = std::move(note)};
}

bool is_estimated(const Expr& bound) {
  return has_moments(bound) || contains(bound, Op::always);
}

/// A condition that the parameters fix. An undefined one is not met.
Finding condition_met(const Expr& bound) {
  const RealOrder sign = order(fold(bound)->number->value, 0);
  if (sign.at && (sign.below || sign.above)) return {.note = "too close to tell"};
  return decided(sign.below || sign.above);
}

/// Adds what the ranges of the quantities in a bound expression rest on. The chance of an event is
/// estimated without them, so one inside an event counts only if `in_events_too`.
void add_assertions(const Expr& expr, const std::vector<Scope>& scopes,
                    const Simulation* simulation, bool in_events_too,
                    std::vector<std::string>& assertions) {
  if (simulation != nullptr && expr->op == Op::column) {
    const std::string& basis = simulation->quantities()[expr->index].range_rests_on;
    if (!basis.empty() && std::count(assertions.begin(), assertions.end(), basis) == 0)
      assertions.push_back(basis);
  }
  if (simulation != nullptr && !in_events_too && is_event(expr, *simulation)) return;
  if (info(expr->op).syntax == Syntax::bracket)
    simulation = scopes[expr->index].point->simulation.get();
  for (const Expr& arg : expr->args)
    add_assertions(arg, scopes, simulation, in_events_too, assertions);
}

Expr name_of_term(const std::string& term) {
  return make({.op = Op::name, .text = term});
}

/// They follow the terms, setting by setting. There are none before the first look.
std::vector<std::vector<Estimate>> tracked_among(std::span<const Estimate> gauges,
                                                 const Claim& claim, std::size_t settings) {
  const std::size_t count = claim.tracked().size();
  std::vector<std::vector<Estimate>> tracked;
  for (std::size_t s = 0; s < settings && count > 0 && !gauges.empty(); ++s) {
    const auto own = gauges.subspan(claim.terms.size() + s * count, count);
    tracked.emplace_back(own.begin(), own.end());
  }
  return tracked;
}

}  // namespace

Cell::Cell(const Claim& claim, CellPlan plan, std::vector<Scope> scopes, Constants constants,
           const ComparisonOptions& options, bool on_table)
    : claim_(&claim), plan_(std::move(plan)), scopes_(std::move(scopes)) {
  if (claim.model) {
    add_models_assumptions(options);
  } else {
    for (std::size_t a = 0; a < claim.assumptions.size(); ++a)
      add_assumption(a, claim.assumptions[a].condition, options, on_table);
  }
  if (is_unmet() || (claim.fit && std::isnan(constants.statement))) return;
  statement_ = make_statement(claim, constants.statement, options);
  if (claim.ablate.empty() || (claim.fit && std::isnan(constants.ablated))) return;
  Claim ablated = claim;
  ablated.let[claim.ablate] = number(0);
  ablated.track.reset();
  ablated_ = make_statement(ablated, constants.ablated, options);
}

/// A model need not run where an assumption excludes the cell. So its fault waits until every part
/// of every assumption has had its say.
void Cell::add_models_assumptions(const ComparisonOptions& options) {
  std::exception_ptr fault;
  for (std::size_t a = 0; a < claim_->assumptions.size(); ++a) {
    for (const Expr& part : conjuncts_of(claim_->assumptions[a].condition)) {
      try {
        add_assumption(a, part, options, false);
      } catch (const InputError&) {
        if (!fault) fault = std::current_exception();
      }
    }
  }
  if (is_unmet()) return;
  for (const Scope& scope : scopes_) {
    const std::string& cause = scope.point->simulation->fault();
    if (!cause.empty()) throw InputError(cause);
  }
  if (fault) std::rethrow_exception(fault);
}

void Cell::add_assumption(std::size_t index, const Expr& condition, ComparisonOptions options,
                          bool on_table) {
  if (!condition) {
    gates_.push_back(
        {index, nullptr,
         decided(true, on_table ? "cannot be checked on a table" : "true by construction"),
         on_table});
    return;
  }
  options.is_assumption = true;
  for (std::size_t at = 0; at < scopes_.size(); ++at) {
    try {
      add_gates(index, bind_names(condition, *claim_, scopes_, at), options);
    } catch (const NotApplicable& undefined_name) {
      gates_.push_back({index, nullptr, decided(false, undefined_name.what())});
    }
  }
}

void Cell::add_gates(std::size_t index, const Expr& bound, const ComparisonOptions& options) {
  constexpr std::size_t most_gates = 2000;
  const auto& args = bound->args;
  if (gates_.size() >= most_gates)
    fail_at(bound->place, fmt::format("the assumptions have more than {} parts", most_gates));
  if (contains(bound, Op::name))
    fail_at(bound->place, "an assumption cannot use the fitted constant");
  if (bound->op == Op::logical_and) {
    for (const Expr& part : args) add_gates(index, part, options);
  } else if (bound->op == Op::logical_or && is_estimated(args[0]) != is_estimated(args[1])) {
    const std::size_t known = is_estimated(args[0]) ? 1 : 0;
    const bool met = condition_met(args[known]).verdict == Verdict::holds;
    add_gates(index, args[met ? known : 1 - known], options);
  } else if (bound->op == Op::always ||
             (is_comparison(bound->op) && bound->op != Op::not_equal && args[0]->op != Op::text)) {
    auto comparison = std::make_unique<Comparison>(bound, scopes_, options);
    gates_.push_back({.assumption = index, .comparison = std::move(comparison), .bound = bound});
  } else if (!is_estimated(bound)) {
    gates_.push_back({index, nullptr, condition_met(bound)});
  } else {
    fail_at(bound->place,
            "an estimated assumption is a comparison or always[...]; 'and' may join "
            "several, and 'or' may join one to a condition on the parameters");
  }
}

std::unique_ptr<Comparison> Cell::make_statement(const Claim& claim, double constant,
                                                 ComparisonOptions options) const {
  const std::size_t at = scopes_.size() - 1;
  options.student = false;
  options.constant = constant;
  if (claim.tolerance) options.tolerance = bind_as_mean(claim.tolerance, claim, scopes_, at);
  if (claim.variance) {
    const Expr limit = fold(bind_names(claim.variance, claim, scopes_, at));
    if (limit->op != Op::number || !(limit->value >= 0)) {
      fail_at(claim.variance->place, "a variance is a number that the parameters fix, at least 0");
    }
    options.variance = limit;
  }
  for (const std::string& term : claim.terms) {
    options.gauges.push_back(bind_as_mean(name_of_term(term), claim, scopes_, at));
  }
  for (std::size_t scope = 0; scope < scopes_.size(); ++scope) {
    for (const Expr& expr : claim.tracked())
      options.gauges.push_back(bind_as_mean(expr, claim, scopes_, scope));
  }
  if (claim.trivial) options.gauges.push_back(bind_as_mean(claim.trivial, claim, scopes_, at));
  return std::make_unique<Comparison>(bind_names(claim.statement, claim, scopes_, at), scopes_,
                                      options);
}

std::size_t Cell::size() const {
  std::size_t total = statement_ ? statement_->size() : 0;
  for (const Gate& gate : gates_) total += gate.comparison ? gate.comparison->size() : 1;
  return total;
}

std::size_t Cell::tests() const {
  const auto estimated = std::count_if(gates_.begin(), gates_.end(), [](const Gate& gate) {
    return gate.comparison && gate.comparison->wants_trials();
  });
  return static_cast<std::size_t>(estimated) + (ablated_ ? 2 : 1);
}

double Cell::cost() const {
  double total = 0;
  for (const Scope& scope : scopes_) total += scope.point->simulation->cost();
  std::size_t rounds = statement_ ? statement_->inner_rounds() : 0;
  for (const Gate& gate : gates_)
    rounds = std::max(rounds, gate.comparison ? gate.comparison->inner_rounds() : 0);
  // Each round has trials of its own, and makes the next go through its trials again at every look.
  return total * static_cast<double>(1 + 2 * rounds);
}

bool Cell::is_unmet() const {
  return std::any_of(gates_.begin(), gates_.end(),
                     [](const Gate& gate) { return gate.finding().verdict == Verdict::violated; });
}

std::vector<Comparison*> Cell::open_comparisons() {
  std::vector<Comparison*> open;
  if (is_unmet()) return open;
  const auto add_if = [&](const std::unique_ptr<Comparison>& comparison, bool watching) {
    if (!comparison) return;
    if (watching ? comparison->watches_every_draw() && !comparison->wants_trials()
                 : comparison->wants_trials()) {
      open.push_back(comparison.get());
    }
  };
  add_if(statement_, false);
  add_if(ablated_, false);
  for (const Gate& gate : gates_) add_if(gate.comparison, false);
  // What is said of every draw has to see every draw that the others see.
  if (open.empty()) return open;
  for (const Gate& gate : gates_) add_if(gate.comparison, true);
  add_if(statement_, true);
  add_if(ablated_, true);
  return open;
}

Verdict Cell::verdict_of(const Comparison* comparison) const {
  if (is_unmet()) return Verdict::assumptions_unmet;
  if (comparison == nullptr) return Verdict::inconclusive;
  const Verdict verdict = comparison->finding().verdict;
  const bool in_doubt = std::any_of(gates_.begin(), gates_.end(), [&](const Gate& gate) {
    return gate.finding().verdict == Verdict::inconclusive ||
           (gate.unchecked && verdict == Verdict::violated);
  });
  return in_doubt ? Verdict::inconclusive : verdict;
}

Finding Cell::finding_of(const Comparison* comparison) const {
  Finding finding = comparison != nullptr ? comparison->finding() : Finding{};
  const Verdict own = finding.verdict;
  finding.verdict = verdict_of(comparison);
  const bool unmet = finding.verdict == Verdict::assumptions_unmet;
  if (unmet) {
    finding.error = false;
    finding.evidence = weakest_evidence;
  } else if (comparison == nullptr) {
    finding.note = "no fitting cell meets the assumptions, so the constant has no value";
  }
  for (const Gate& gate : gates_) {
    const Finding& of_gate = gate.finding();
    const std::string& label = claim_->assumptions[gate.assumption].label;
    finding.trials = std::max(finding.trials, of_gate.trials);
    finding.alpha_spent += of_gate.alpha_spent;
    if (!unmet) finding.evidence = std::max(finding.evidence, of_gate.evidence);
    if (of_gate.verdict == Verdict::violated && of_gate.evidence <= finding.evidence) {
      finding.evidence = of_gate.evidence;
      finding.note = "not met: " + label;
    } else if (!unmet && of_gate.verdict == Verdict::inconclusive && !finding.error) {
      finding.error = of_gate.error;
      finding.note = "undecided assumption: " + label +
                     (of_gate.note.empty() ? "" : " (" + of_gate.note + ")");
    } else if (!unmet && gate.unchecked && own == Verdict::violated) {
      finding.note = "the statement fails, but this cannot be checked on a table: " + label;
    }
  }
  return finding;
}

std::vector<std::string> Cell::assertions_used() const {
  std::vector<std::string> assertions;
  const auto add = [&](const Expr& bound, const Finding& finding) {
    if (finding.verdict == Verdict::inconclusive) return;
    const bool by_ranges = finding.cannot_fail || finding.evidence == Evidence::exact;
    add_assertions(bound, scopes_, nullptr, by_ranges, assertions);
  };
  if (statement_ && !is_unmet())
    add(bind_names(claim_->statement, *claim_, scopes_, scopes_.size() - 1), statement_->finding());
  for (const Gate& gate : gates_) {
    if (gate.bound) add(gate.bound, gate.finding());
  }
  return assertions;
}

CellResult Cell::result() const {
  CellResult result{
      .plan = plan_, .parameters = scopes_.back().values, .finding = finding_of(statement_.get())};
  for (const Gate& gate : gates_)
    result.assumptions.push_back({gate.assumption, gate.finding(), gate.unchecked});
  result.spelled_out = point().simulation->spelled_out();
  const auto& quantities = point().simulation->quantities();
  if (std::any_of(quantities.begin(), quantities.end(),
                  [](const Quantity& quantity) { return !quantity.range_rests_on.empty(); }))
    result.rests_on = assertions_used();
  if (ablated_) result.ablated = finding_of(ablated_.get());
  if (!statement_ || statement_->gauges().size() < claim_->terms.size()) return result;

  for (std::size_t t = 0; t < claim_->terms.size(); ++t)
    result.terms.push_back(statement_->gauges()[t].value);
  result.tracked = tracked_among(statement_->gauges(), *claim_, scopes_.size());
  if (claim_->trivial && !statement_->gauges().empty()) {
    result.bound = statement_->bound().value;
    result.trivial = statement_->gauges().back().value;
  }
  const bool no_better = statement_->bounds_from_below() ? result.bound <= result.trivial
                                                         : result.bound >= result.trivial;
  result.vacuous = result.finding.verdict != Verdict::assumptions_unmet &&
                   (result.finding.cannot_fail || no_better);
  return result;
}

}  // namespace genbound
