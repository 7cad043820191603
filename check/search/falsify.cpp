#include "check/search/falsify.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/search/search.hpp"
#include "check/search/shrink.hpp"
#include "check/verdict/verify.hpp"

namespace genbound {
namespace {

/// A tightest point is often a near tie, which no budget would settle.
constexpr double work_for_a_tightest_point = 2e8;
/// Of the search's budget.
constexpr double part_for_shrinking = 0.5;

/// Exactly what `verify --set …` does, so that the replay command shows the same numbers.
Witness test_afresh(const Claim& claim, const Block& block, Settings settings) {
  settings.alpha /= confirmation_slots;
  for (const Axis& axis : block.axes) settings.assignments.push_back(to_text(axis));
  return {.result = std::move(verify({claim}, settings).claims[0]),
          .assignments = settings.assignments,
          .seed = settings.seed,
          .alpha = settings.alpha,
          .rare = settings.rare_work.has_value()};
}

/// The same for a reading of the search, with all that it took to see what that saw.
Witness confirm(const Claim& claim, const SearchSpace& space, const Reading& reading,
                Settings settings) {
  constexpr std::uint64_t margin_of_trials = 8;
  if (reading.is_rare && (reading.violated || reading.probe.tilts))
    settings.rare_work = Settings::usual_rare_work;
  const bool needs_more =
      reading.violated && margin_of_trials * reading.trials > settings.schedule.max_trials;
  if (needs_more) {
    settings.schedule.max_trials = margin_of_trials * reading.trials;
    settings.work_limit = infinity;
  }
  Witness witness = test_afresh(claim, space.listed_block(reading.probe.candidate), settings);
  if (needs_more) witness.max_trials = settings.schedule.max_trials;
  return witness;
}

/// The simplest point, and fallbacks from earlier on the way to it.
std::vector<Reading> freeze(const std::vector<Reading>& path) {
  std::vector<Reading> frozen;
  const std::size_t count = std::min(path.size(), confirmation_slots);
  for (std::size_t slot = 0; slot < count; ++slot) {
    const std::size_t back = slot + 1 == count ? path.size() - 1 : slot;
    frozen.push_back(path[path.size() - 1 - back]);
  }
  return frozen;
}

/// The first that is violated; or else the tightest, by what the fresh trials showed.
std::optional<Witness> best_witness(const Claim& claim, const SearchSpace& space,
                                    const std::vector<Reading>& frozen, const Settings& settings) {
  std::optional<Witness> best;
  Reading tightest;
  for (const Reading& reading : frozen) {
    if (tightest.exact && !reading.violated && tightest.standing() >= reading.standing()) continue;
    // A test takes its first look at any cost, which a runner-up is not worth.
    const double first_look = reading.work * static_cast<double>(settings.schedule.first_look) /
                              static_cast<double>(std::max<std::uint64_t>(reading.trials, 1));
    const bool is_runner_up = best && (!tightest.is_in_doubt || reading.is_in_doubt);
    if (is_runner_up && !reading.violated && !reading.exact &&
        first_look > work_for_a_tightest_point)
      continue;
    Witness witness = confirm(claim, space, reading, settings);
    if (witness.result.verdict() == Verdict::violated) return witness;
    if (witness.result.verdict() == Verdict::assumptions_unmet) continue;
    const Reading fresh = reading_of(witness.result);
    if (best && fresh.standing() <= tightest.standing()) continue;
    best = std::move(witness);
    tightest = fresh;
  }
  return best;
}

Falsification hunt(const Claim& claim, const Settings& settings, SearchBudget budget) {
  SearchSpace space(claim);
  Claim searched = claim;
  if (claim.fit) searched.fit->frozen = fit_claim(claim, settings).constant;
  Prober prober(std::move(searched), space, settings, budget);
  Draws draws({settings.seed, stable_hash("proposals")}, 0);
  SearchOutcome outcome = search(space, prober, draws);
  if (!outcome.ran_any) {
    fail("claim {}: no setting in its search ranges could be run: {}", claim.id,
         prober.last_obstacle().empty() ? "each takes too long; try a larger --budget"
                                        : prober.last_obstacle());
  }

  Settings confirming = settings;
  if (outcome.suspect) {
    prober.renew(part_for_shrinking);
    outcome.tightest = freeze(shrink(space, prober, draws, *outcome.suspect));
  } else {
    confirming.work_limit = work_for_a_tightest_point;
    outcome.tightest.resize(std::min(outcome.tightest.size(), confirmation_slots));
  }
  Falsification result{.witness = best_witness(claim, space, outcome.tightest, confirming),
                       .evaluations = prober.evaluations(),
                       .too_costly = prober.too_costly(),
                       .obstacle = prober.last_obstacle()};
  result.found = result.witness && result.witness->result.verdict() == Verdict::violated;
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

  // A stage of another name gets its own estimate of the time left.
  Settings relabelled = settings;
  if (settings.progress) {
    relabelled.progress = [&](std::string_view stage, double done) {
      settings.progress(fmt::format("{} for a bound that is not vacuous", stage), done);
    };
  }
  const Falsification second = hunt(*vacuity, relabelled, budget);
  result.informative = second.found;
  if (second.witness) {
    Settings same = settings;
    same.assignments = second.witness->assignments;
    same.work_limit = work_for_a_tightest_point;
    Witness witness = test_afresh(claim, {}, same);
    // The second search did not need the claim's left side, which may be undefined there.
    if (!witness.result.cells.empty()) result.least_vacuous = std::move(witness);
  }
  return result;
}

}  // namespace genbound
