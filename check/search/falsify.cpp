#include "check/search/falsify.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/search/search.hpp"
#include "check/search/shrink.hpp"
#include "check/verdict/verify.hpp"

namespace genbound {
namespace {

/// Exactly what `verify --set …` does, so that the replay command shows the same numbers.
Witness test_afresh(const Claim& claim, const Block& block, Settings settings) {
  settings.alpha /= confirmation_slots;
  for (const Axis& axis : block.axes) settings.assignments.push_back(to_text(axis));
  return {std::move(verify({claim}, settings).claims[0]), settings.assignments, settings.seed,
          settings.alpha};
}

/// The simplest point, and fallbacks from earlier on the way to it.
std::vector<Candidate> freeze(const std::vector<Candidate>& path) {
  std::vector<Candidate> frozen;
  const std::size_t count = std::min(path.size(), confirmation_slots);
  for (std::size_t slot = 0; slot < count; ++slot) {
    const std::size_t back = slot + 1 == count ? path.size() - 1 : slot;
    frozen.push_back(path[path.size() - 1 - back]);
  }
  return frozen;
}

Falsification hunt(const Claim& claim, const Settings& settings, SearchBudget budget) {
  const SearchSpace space(claim);
  Claim searched = claim;
  if (claim.fit) searched.fit->frozen = fit_claim(claim, settings).constant;
  if (budget.seconds) *budget.seconds /= 2;  // the rest is for shrinking and confirming
  Prober prober(std::move(searched), space, settings, budget);
  Draws draws({settings.seed, stable_hash("proposals")}, 0);
  const SearchOutcome outcome = search(space, prober, draws);

  std::vector<Candidate> frozen;
  if (outcome.suspect) {
    prober.renew(0.75);
    frozen = freeze(shrink(space, prober, draws, *outcome.suspect));
  } else {
    if (outcome.leaders.empty() || outcome.leaders[0].score == -infinity) {
      fail("claim {}: no setting in its search ranges could be run: {}", claim.id,
           prober.last_obstacle().empty() ? "each takes too long; try a larger --budget"
                                          : prober.last_obstacle());
    }
    for (const Reading& reading : outcome.leaders) {
      if (reading.applies() && frozen.size() < confirmation_slots)
        frozen.push_back(reading.candidate);
    }
  }

  Falsification result{.evaluations = prober.evaluations(),
                       .too_costly = prober.too_costly(),
                       .obstacle = prober.last_obstacle()};
  Settings confirming = settings;
  // A tightest point is often a near tie, which no budget would settle.
  if (!outcome.suspect) confirming.work_limit = 5e8;
  for (const Candidate& candidate : frozen) {
    Witness witness = test_afresh(claim, space.block(candidate), confirming);
    const Verdict verdict = witness.result.verdict();
    result.found = verdict == Verdict::violated;
    const bool better = !result.witness || result.found || verdict == Verdict::holds;
    if (verdict != Verdict::assumptions_unmet && better) result.witness = std::move(witness);
    if (result.found || (verdict == Verdict::holds && !outcome.suspect)) break;
  }
  return result;
}

/// "The bound is no better than the trivial one", to be broken like any other claim.
std::optional<Claim> claim_of_vacuity(const Claim& claim) {
  const Op op = claim.statement->op;
  const bool upper_bound = op == Op::less || op == Op::less_equal;
  if (!claim.trivial || claim.fit || !upper_bound || contains(claim.statement, Op::probability))
    return std::nullopt;
  Claim vacuity = claim;
  vacuity.statement =
      make(Op::less_equal, {make(Op::mean, {claim.trivial}), claim.statement->args[1]});
  vacuity.terms.clear();
  vacuity.ablate.clear();
  vacuity.variance = nullptr;
  return vacuity;
}

}  // namespace

Falsification falsify(const Claim& claim, const Settings& settings, SearchBudget budget) {
  const auto vacuity = claim_of_vacuity(claim);
  if (vacuity && budget.seconds) *budget.seconds /= 2;
  Falsification result = hunt(claim, settings, budget);
  if (result.found || !vacuity) return result;

  const Falsification second = hunt(*vacuity, settings, budget);
  result.informative = second.found;
  if (second.witness) {
    Settings same = settings;
    same.assignments = second.witness->assignments;
    same.work_limit = 5e8;
    Witness witness = test_afresh(claim, {}, same);
    // The second search did not need the claim's left side, which may be undefined there.
    if (!witness.result.cells.empty()) result.least_vacuous = std::move(witness);
  }
  return result;
}

}  // namespace genbound
