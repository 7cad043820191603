#include "check/search/falsify.hpp"

#include "check/claims/catalogue.hpp"
#include "check/claims/claim_file.hpp"
#include "check/search/outcome_sentence.hpp"
#include "check/verdict/sentence.hpp"
#include "io/files.hpp"
#include "tests/check/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

Claim builtin(const std::string& id) {
  return select_claims(builtin_claims(), {id})[0];
}

}  // namespace

TEST_CASE("The known counterexamples are found, and small", "[check][long]") {
  // The limits are those of the counterexamples found by hand, as a product of the sizes.
  const auto [id, largest] =
      GENERATE(table<std::string, double>({{"online.theorem-1", 2},
                                           {"online.corollary-1", 100 * 40 * 170},
                                           {"sgd.lemma-a6", 4},
                                           {"sgd.eq-16", 1},
                                           {"sgd.eq-54", 3},
                                           {"sgld.eq-63", 4},
                                           {"linear.eq-83", 64},
                                           {"linear.theorem-4.7", 256 * 4096 * 16}}));
  INFO(id);
  const Falsification result = falsify(builtin(id), {}, {});
  REQUIRE(result.found);
  const Parameters& found = result.witness->result.leading_cell()->parameters;
  double size = 1;
  for (const char* key : {"n", "d", "steps", "cells", "batch"})
    size *= found.find(key) != nullptr ? found.number(key) : 1;
  CHECK(size <= largest);
}

TEST_CASE("A climb leaves an equality that a small step makes trivial", "[check][long]") {
  // One setting in 20,000 breaks it. A climb that stays at small steps finds one on a sixth of
  // seeds.
  Claim claim = builtin("sgd.eq-54");
  claim.grid.clear();
  CHECK(falsify(claim, {}, {}).found);
}

TEST_CASE("Planted mutations of true bounds are caught", "[check][long]") {
  for (Claim mutation :
       parse_claims(read_text(source_file("tests/fixtures/mutations.toml")), "mutations.toml")) {
    INFO(mutation.id);
    CHECK(verify({mutation}, {}).claims[0].verdict() == Verdict::violated);
    mutation.grid.clear();
    CHECK(falsify(mutation, {}, {}).found);
  }
}

TEST_CASE("A true bound yields its tightest point, never a claim of truth", "[check][long]") {
  const Falsification result =
      falsify(builtin(GENERATE("classic.chernoff-kl", "sgd.lemma-a6-corrected")), {}, {1500});
  CHECK_FALSE(result.found);
  CHECK(result.witness->result.tightness().value > 0.9);
  CHECK_HAS(describe(result), "None found");
  CHECK_HAS(describe(result), "which is no proof");
  // The tightest point may be a near tie that stays undecided. Its replay gives the same numbers.
  const Witness& witness = *result.witness;
  Settings replay{.seed = witness.seed, .alpha = witness.alpha, .assignments = witness.assignments};
  const Finding& seen = witness.result.leading_cell()->finding;
  if (seen.trials > 0) replay.schedule.max_trials = seen.trials;
  const Finding again = verify({witness.result.claim}, replay).claims[0].cells.at(0).finding;
  CHECK((again.verdict == seen.verdict && again.verdict != Verdict::violated));
  CHECK(again.lhs.value == seen.lhs.value);
}

TEST_CASE("A sum that was cut short is not taken for an equality", "[check][long]") {
  // One coin comes within 0.1% of the bound. Far tails of many coins take long sums.
  CHECK(falsify(builtin("classic.hoeffding"), {}, {}).witness->result.tightness().value > 0.99);
}

TEST_CASE("Lucky readings on a boundary are not confirmed", "[check][long]") {
  const Claim boundary =
      claim("control", "statement = 'P[coin] <= p'\nsearch = { p = [0.01, 0.9] }");
  for (std::uint64_t seed = 1; seed <= 3; ++seed)
    CHECK_FALSE(falsify(boundary, {.seed = seed}, {1000}).found);
}

TEST_CASE("The search keeps to the assumptions", "[check]") {
  const std::string bound = "statement = 'P[coin] <= 0.5'\nsearch = { p = [0.01, 1.0] }\n";
  CHECK(falsify(claim("control", bound), {}, {200}).found);
  CHECK_FALSE(falsify(claim("control", bound + "assume = ['E[coin] <= 0.4']"), {}, {200}).found);
  CHECK_FALSE(falsify(claim("control", bound + "assume = ['p > 2']"), {}, {200}).witness);
  CHECK_FAILS(falsify(claim("control", "statement = 'P[coin] <= 0.5'"), {}, {}),
              "no ranges to search");
}

TEST_CASE("A second search says whether the bound is ever informative", "[check]") {
  const std::string bound = "statement = 'E[coin] <= p + 0.3'\ntrivial = '0.5'\n";
  CHECK(falsify(claim("control", bound + "search = { p = [0.01, 1.0] }"), {}, {200}).informative ==
        true);
  CHECK(falsify(claim("control", bound + "search = { p = [0.25, 1.0] }"), {}, {200}).informative ==
        false);
}
