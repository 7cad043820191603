// Tilted draws, and the search for the values of `any_…` names.

#include <fmt/format.h>

#include "base/threads.hpp"
#include "check/claims/claim_file.hpp"
#include "check/search/chosen_array.hpp"
#include "check/search/falsify.hpp"
#include "check/search/outcome_sentence.hpp"
#include "io/files.hpp"
#include "tests/check/support.hpp"

namespace genbound::test::model_search {
namespace {

Claim claim_on(const std::string& model, const std::string& statement,
               const std::string& lines = "") {
  return parse_claims(
      fmt::format("[[claim]]\nid = 'mine'\nmodel = '''\n{}\n'''\nstatement = '{}'\n{}\n", model,
                  statement, lines),
      "mine.toml")[0];
}

Finding with_tilting(const std::string& model, const std::string& statement, std::uint64_t seed = 1,
                     double alpha = 0.001, std::uint64_t trials = 32768) {
  const Settings settings{.seed = seed,
                          .alpha = alpha,
                          .schedule = Schedule::single_look(trials),
                          .enumeration_limit = 0,
                          .rare_work = Settings::usual_rare_work};
  return verify({claim_on(model, statement)}, settings).claims[0].cells.at(0).finding;
}

/// Checks that its replay shows the violation too.
CellResult counterexample(const Claim& claim) {
  const Falsification result = falsify(claim, {}, {.seconds = 1});
  REQUIRE(result.found);
  const Witness& witness = *result.witness;
  Settings replay{.seed = witness.seed, .alpha = witness.alpha, .assignments = witness.assignments};
  if (witness.rare) replay.rare_work = Settings::usual_rare_work;
  if (witness.max_trials) replay.schedule.max_trials = *witness.max_trials;
  CellResult cell = verify({claim}, replay).claims[0].cells.at(0);
  CHECK(cell.finding.verdict == Verdict::violated);
  CHECK(cell.finding.lhs.value == witness.result.leading_cell()->finding.lhs.value);
  return cell;
}

}  // namespace

TEST_CASE("Tilting does not steer into rounding, and call that a failure", "[check]") {
  const std::string second_order = "\nr = (exp(x) - 1 - x) / x**2";
  for (const auto& [model, statement] : std::vector<std::pair<std::string, std::string>>{
           {"x = exponential()" + second_order, "always[r >= 0.5]"},
           {"x = (1 + uniform()) * 1e-6" + second_order, "P[r < 0.5] <= 0"},
           {"z = normal()\nr = (1 - ndtr(z)) / ndtr(-z)", "P[r < 0.5] <= 1e-30"},
           {"bad = 1 - ndtr(normal()) <= 1e-20", "P[bad] <= 1e-20"}}) {
    INFO(model);
    CHECK(with_tilting(model, statement).verdict != Verdict::violated);
  }
}

TEST_CASE("Tilting finds a tail's closed form, for each kind of draw", "[check]") {
  const double normal_tail = std::erfc(8 / std::sqrt(2.0)) / 2;
  const double gamma_tail = std::exp(-50.0) * (1 + 50 + 1250);
  const auto [model, event, chance] = GENERATE_COPY(table<std::string, std::string, double>({
      {"x = sum(normal(size=16))", "x > 32", normal_tail},
      {"x = 0\nfor t in range(16):\n    x += (-1)**t * normal()", "x < -32", normal_tail},
      {"z = normal()\nx = z > 8 and z < 30", "x", normal_tail},
      {"x = sum(normal(size=2)**2)", "x < 1e-4", -std::expm1(-5e-5)},
      {"x = sum(exponential(size=3))", "x > 50", gamma_tail},
      {"x = gamma(3)", "x > 50", gamma_tail},
      {"x = beta(1, 20)", "x > 0.75", std::pow(0.25, 20)},
      {"x = laplace()", "x < -40", std::exp(-40.0) / 2},
      {"x = sum(uniform(size=6))", "x < 0.1", 1e-6 / 720},
      {"x = sum(signs(60))", "x > 57", 61 * 0x1p-60},
      {"x = sum(bernoulli(0.1, 12))", "x > 10.5", 12 * 0.9e-11 + 1e-12},
      {"x = binomial(12, 0.1)", "x > 10.5", 12 * 0.9e-11 + 1e-12},
      {"x = poisson(40)", "x < 1.5", 41 * std::exp(-40.0)},
      {"x = 0\nif integers(4) == 0:\n    x = normal()", "x > 8", normal_tail / 4},
  }));
  INFO(model);
  const Finding low = with_tilting(model, fmt::format("P[{}] <= {}", event, chance / 2));
  CHECK((low.verdict == Verdict::violated && low.evidence == Evidence::finite_sample));
  REQUIRE(low.tilted);
  CHECK(std::abs(low.failure->value / chance - 1) < 0.3);
  CHECK(low.failure->interval.lo <= chance);
  CHECK(with_tilting(model, fmt::format("P[{}] <= {}", event, chance)).verdict ==
        Verdict::inconclusive);
}

TEST_CASE("A tilted limit keeps its level at an equality", "[check]") {
  // The limit is one side of an interval at half the level, so at most 5 of these are expected.
  int alarms = 0;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    const Finding finding =
        with_tilting("x = exponential()", "P[x > 30] <= exp(-30)", seed, 0.2, 512);
    CHECK(finding.tilted);
    alarms += finding.verdict == Verdict::violated ? 1 : 0;
  }
  CHECK(alarms <= 12);
}

TEST_CASE("Tilting breaks a statement on every draw", "[check]") {
  const Finding broken = with_tilting("x = mean(normal(size=4))", "always[x <= 4]");
  CHECK((broken.verdict == Verdict::violated && broken.lhs.value > 4 && broken.rhs.value == 4));
}

TEST_CASE("Tilting breaks nothing by rounding", "[check]") {
  const auto [model, statement] = GENERATE(table<std::string, std::string>({
      {"x = tanh(3 * normal())", "always[x < 1]"},
      {"x = tanh(3 * normal()) < 1", "always[x]"},
      {"x = exp(-normal()**4)", "always[x > 0]"},
      {"y = exp(3 * normal())\nx = (y + 0.3) - y", "always[x <= 0.31]"},
      {"x = 1 / (1 - uniform())", "P[x > 4e15] <= 1 / 4e15"},
  }));
  INFO(model);
  CHECK(with_tilting(model, statement).verdict != Verdict::violated);
}

TEST_CASE("The search finds a failure that only tilting shows", "[check]") {
  // The tail passes the bound from t·√n = 7.1 on, where it is 1e-12.
  const CellResult cell =
      counterexample(claim_on("x = mean(normal(size=n))", "P[x > t] <= exp(-0.558 * n * t^2)",
                              "search = { n = [1, 60], t = [0.01, 2] }"));
  const double z = cell.parameters.number("t") * std::sqrt(cell.parameters.number("n"));
  CHECK(std::erfc(z / std::sqrt(2.0)) / 2 > std::exp(-0.558 * z * z));
  CHECK((cell.finding.tilted && cell.parameters.number("n") <= 26));
}

TEST_CASE("The search chooses and shrinks signs, numbers and distributions", "[check]") {
  const CellResult signs =
      counterexample(claim_on("s = any_signs(T)\nfit = s @ where(arange(T) % 5 < 2, 1, -1)",
                              "fit <= 24.5", "search = { T = [1, 100] }"));
  CHECK(signs.parameters.number("T") == 25);
  CHECK(signs.parameters.choice("s").starts_with("[1,1,-1,-1,-1,1,1,"));
  const CellResult reals = counterexample(
      claim_on("x = any_real(-1, 3, 3)\nmiss = norm(x - array([0.2, 1.4, 2.6]))", "miss >= 0.05"));
  CHECK(reals.parameters.choice("x") == "[0.2,1.4,2.6]");
  const CellResult chances = counterexample(
      claim_on("p = any_simplex(k)\nf = p[0] * p[1]**2", "f <= 0.147", "search = { k = [3, 30] }"));
  CHECK(chances.parameters.choice("p") == "[1,2,0]");
}

TEST_CASE("Every move leaves an array in its set and its shape", "[check]") {
  using Kind = genbound::model::Choice::Kind;
  Draws draws({1, 2}, 0);
  const std::vector<std::vector<std::int32_t>> shapes{{}, {1}, {7}, {0}, {5, 3}, {2, 0}, {4, 1, 2}};
  std::vector<ChosenArray> arrays{{Kind::simplex}, {Kind::real}, {Kind::signs}};
  int faults = 0;
  for (int round = 0; round < 3000; ++round) {
    const auto& shape = shapes[draws.word() % shapes.size()];
    for (ChosenArray& array : arrays) array = resized(array, shape, draws);
    (round % 4 == 0 ? choose_afresh : disturb)(arrays, draws);
    for (const ChosenArray& array : arrays) {
      faults += array.shares.size() != std::max<std::size_t>(array.rows() * array.width(), 1);
      for (const double share : array.shares)
        faults +=
            !(share >= 0 && share <= 1) || (array.kind == Kind::signs && share * share != share);
    }
  }
  CHECK(faults == 0);
}

TEST_CASE("A budget in seconds gives one result on any number of threads", "[check]") {
  const Claim claim = claim_on("x = mean(normal(size=n))", "P[x > t] <= exp(-n * t^2 / 2)",
                               "search = { n = [1, 60], t = [0.01, 2] }");
  const int threads = thread_count();
  std::vector<std::string> findings;
  for (const int count : {1, 3}) {
    set_thread_count(count);
    findings.push_back(describe(falsify(claim, {}, {.seconds = 0.15})));
  }
  set_thread_count(threads);
  CHECK_HAS(findings[0], "None found");
  CHECK(findings[0] == findings[1]);
}

TEST_CASE("The tightest point is one where the failure was seen", "[check]") {
  const Claim loose = claim("control",
                            "statement = 'P[uniform > x] <= 0.9'\nlet = { x = '1' }\n"
                            "grid = { x = [0.997, 0.9999999] }\nsearch = { x = [0.998, 1.01] }");
  CHECK(falsify(loose, {}, {300}).witness->result.leading_cell()->finding.failure->value > 0);
  CHECK(verify({loose}, {}).claims[0].leading_cell()->finding.failure->value > 0);
}

TEST_CASE("0 against 0 is not the tightest point", "[check]") {
  const Claim claim = claim_on("y = max(x, 0)", "y * x <= 2 * y", "search = { x = [-1.0, 1.0] }");
  const Finding found = falsify(claim, {}, {300}).witness->result.leading_cell()->finding;
  CHECK((found.lhs.value == 1 && found.rhs.value == 2));
}

TEST_CASE("The tightest point is known to meet the assumptions", "[check]") {
  // From p = 0.5 on the assumption is an equality, which no trials can decide.
  const Claim claim = claim_on("x = uniform() < min(p, 0.5)", "E[x] + p <= 2",
                               "assume = ['E[x] <= 0.5']\nsearch = { p = [0.01, 1.0] }");
  const CellResult cell = *falsify(claim, {}, {300}).witness->result.leading_cell();
  CHECK(cell.finding.verdict == Verdict::holds);
  CHECK(cell.parameters.number("p") > 0.3);
}

TEST_CASE("The search climbs towards a side that is 0", "[check]") {
  const std::string ranges = "search = { a = [-1.0, 1.0], b = [-1.0, 1.0], c = [-1.0, 1.0] }";
  const std::string model = "miss = norm(array([a - 0.3, b + 0.6, c - 0.7])) - 0.01";
  CHECK(counterexample(claim_on(model, "miss >= 0", ranges)).finding.lhs.value < 0);
}

TEST_CASE("A narrow window is followed down, and a rare failure is reached", "[check][long]") {
  const std::vector<Claim> claims =
      parse_claims(read_text(source_file("tests/fixtures/search.toml")), "search.toml");
  const Falsification narrow = falsify(claims.at(0), {}, {});
  REQUIRE(narrow.found);
  CHECK(narrow.witness->result.leading_cell()->parameters.number("n") <= 1000);
  CHECK(falsify(claims.at(1), {}, {}).found);
}

}  // namespace genbound::test::model_search
