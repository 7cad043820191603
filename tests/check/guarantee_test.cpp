// `exact` and `finite-sample` verdicts on statements unlike the catalogue's. tests/exact/ compares
// exact ones with mpmath as well.

#include <fmt/format.h>

#include "check/claims/catalogue.hpp"
#include "check/claims/claim_file.hpp"
#include "check/language/parser.hpp"
#include "check/search/falsify.hpp"
#include "check/search/outcome_sentence.hpp"
#include "check/verdict/sentence.hpp"
#include "io/files.hpp"
#include "tests/check/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

std::vector<Claim> claims_of_known_truth() {
  return parse_claims(read_text(source_file("tests/fixtures/verdicts.toml")), "verdicts.toml");
}

bool is_guaranteed(const ClaimResult& result, Verdict verdict) {
  return result.verdict() == verdict && result.evidence() <= Evidence::finite_sample;
}

std::string outcome_of(const ClaimResult& result) {
  return fmt::format("{} {}{}", name_of(result.verdict()), name_of(result.evidence()),
                     result.cells.at(0).finding.tight ? " tight" : "");
}

ClaimResult judged(const std::string& simulator, const std::string& statement,
                   const std::string& grid, const Settings& settings = {}) {
  return judge(simulator, fmt::format("statement = '{}'\ngrid = {{ {} }}", statement, grid),
               settings);
}

/// A function of means that trials must estimate, and its true value.
struct KnownMean {
  std::string text;
  double value;
};

KnownMean random_mean(Draws& draws, double p) {
  const double t = std::round(5 + 90 * draws.uniform()) / 100;
  const std::array<KnownMean, 8> means{
      {{"E[coin]", p},
       {fmt::format("P[uniform < {}]", t), t},
       {fmt::format("P[1e20 + uniform > 1e20 + {}]", t), 1 - t},
       {fmt::format("P[exp(-2000 * uniform) > exp(-2000 * {})]", t), t},
       {fmt::format("E[uniform^{}]", 4 * t), 1 / (4 * t + 1)},
       {fmt::format("E[exp({} * uniform) * coin]", t), p * std::expm1(t) / t},
       {"E[abs(1e-250 * (uniform - 0.5))] * 1e250", 0.25},
       {fmt::format("P[lognormal > {} or coin]", t),
        1 - (1 - p) * std::erfc(-std::log(t) / std::sqrt(2)) / 2}}};
  return means.at(draws.word() % means.size());
}

KnownMean random_function_of_means(Draws& draws, double p) {
  const auto [a, x] = random_mean(draws, p);
  const auto [b, y] = random_mean(draws, p);
  const std::array<KnownMean, 6> functions{
      {{a, x},
       {fmt::format("{} + 2 * {}", a, b), x + 2 * y},
       {fmt::format("{} / ({} + 1)", a, b), x / (y + 1)},
       {fmt::format("{} / ({} - 3)", a, b), x / (y - 3)},
       {fmt::format("sqrt({}) * ({} + 1)", a, b), std::sqrt(x) * (y + 1)},
       {fmt::format("1 / log({} / 4)", a), 1 / std::log(x / 4)}}};
  return functions.at(draws.word() % functions.size());
}

/// 0.1 or 0.7, by a fair coin, whatever the quantity declares. It knows its law only in doubles.
class PlainCoin : public Simulation {
 public:
  PlainCoin(Quantity quantity, bool listed) : listed_(listed) { add_quantity(std::move(quantity)); }
  double cost() const override { return 10; }
  void run(StreamKey key, Trials& out) const override {
    for (std::size_t row = 0; row < out.count(); ++row)
      out.column(0)[row] = Draws(key, out.first() + row).word() % 2 == 0 ? 0.1 : 0.7;
  }
  bool enumerate(const Enumeration& request) const override {
    if (!listed_) return false;
    Trials outcomes(1, 0, 2);
    outcomes.column(0)[0] = 0.1;
    outcomes.column(0)[1] = 0.7;
    request.receive(outcomes, std::array{0.5, 0.5});
    return true;
  }

 private:
  bool listed_;
};

ClaimResult on_plain_coin(const std::string& statement, const Quantity& quantity, bool listed) {
  Claim mine = {.id = "mine", .statement = parse({statement, "here"})};
  mine.simulator = std::make_shared<Simulator>(
      Simulator{.name = "plain", .create = [=](const Parameters&, const Population*) {
                  return std::make_unique<PlainCoin>(quantity, listed);
                }});
  return verify({mine}, {}).claims[0];
}

}  // namespace

TEST_CASE("Claims of known truth get no wrong guaranteed verdict", "[check]") {
  const Verification run = verify(claims_of_known_truth(), {});
  REQUIRE(run.claims.size() == 26);
  for (const ClaimResult& result : run.claims) {
    const std::string& id = result.claim.id;
    INFO(id << ": " << describe(result));
    const bool is_true = id.starts_with("true");
    CHECK_FALSE(is_guaranteed(result, is_true ? Verdict::violated : Verdict::holds));
    if (!has(id, "-hard."))
      CHECK(is_guaranteed(result, is_true ? Verdict::holds : Verdict::violated));
  }
}

TEST_CASE("No search breaks a true claim", "[check][long]") {
  for (const Claim& known : claims_of_known_truth()) {
    INFO(known.id);
    if (!known.search.empty()) CHECK_FALSE(falsify(known, {}, {3000}).found);
  }
}

TEST_CASE("An exact sum is right however far out the difference lies", "[check]") {
  const auto [statement, grid, outcome] = GENERATE(table<std::string, std::string, std::string>({
      // The tail is 1e-3198.
      {"P[emp_old < 0.9] >= 1", "noise = 0.5, n = 20000", "violated exact"},
      {"1 - P[emp_old < 0.9] <= 1e-3199", "noise = 0.5, n = 20000", "violated exact"},
      {"1 - P[emp_old < 0.9] <= 1e-3197", "noise = 0.5, n = 20000", "holds exact"},
      {"E[min(emp_old, 0.9)] >= noise", "noise = 0.5, n = 1500", "violated exact"},
      {"E[(emp_old - noise)^2] <= noise * (1 - noise) / n", "noise = 0.3, n = 1e5",
       "holds exact tight"},
      {"E[(emp_old - noise)^3] <= 0", "noise = 0.5, n = 5000", "holds exact tight"},
      {"E[exp(emp_old * n)] >= (1 + noise * (e - 1))^n", "noise = 0.2, n = 900",
       "holds exact tight"},
      {"log(E[exp(1e-300 * (emp_old - noise))]) >= 1e-600 / 8 / n", "noise = 0.5, n = 10",
       "violated exact"},
      {"P[emp_old == noise] >= 0.4", "noise = '1 / 3', n = 3", "holds exact"},
      {"P[sqrt(emp_old)^2 >= emp_old] >= 1", "noise = 0.5, n = 7", "holds exact tight"},
      {"E[1 / emp_old] <= 1e300", "noise = 0.5, n = 3000", "violated exact"},
      {"always[emp_old < 1]", "noise = 0.001, n = 3000", "violated exact"},
      {"always[emp_old * (1 - emp_old) <= 0.25]", "noise = 0.001, n = 3000", "holds exact"},
      {"E[sqrt(emp_old - 0.01)] <= 2", "noise = 0.5, n = 3000", "inconclusive exact"},
  }));
  INFO(statement);
  CHECK(outcome_of(judged("online", statement, "learner = \"fixed\", " + grid)) == outcome);
}

TEST_CASE("What cannot be enclosed is inconclusive, with the reason", "[check]") {
  const ClaimResult result =
      judged("online", "P[emp_old < 0.9] >= 1", "learner = 'fixed', noise = 0.5, n = 1e6",
             {.enumeration_limit = 5e7});
  CHECK(result.verdict() == Verdict::inconclusive);
  CHECK_HAS(describe(result), "the exact sum is too long");
}

TEST_CASE("Ties on a lattice are settled in sampled trials, and others are left open", "[check]") {
  const Settings sampled{.schedule = {.max_trials = 1U << 14U}, .enumeration_limit = 0};
  const auto verdict = [&](const std::string& statement) {
    return judged("online", statement, "learner = 'fixed', noise = 0.3, n = 10", sampled).verdict();
  };
  // Three errors have the chance 0.2668, and more 0.3504.
  CHECK(verdict("P[emp_old - risk_old >= 0] >= 0.55") == Verdict::holds);
  CHECK(verdict("P[emp_old - risk_old >= 1e-20] <= 0.4") == Verdict::holds);
  CHECK(verdict("P[emp_old + 0.6 == 0.9] >= 0.22") == Verdict::holds);
  CHECK(verdict("always[floor(490 * (emp_old / 49)) == 10 * emp_old]") == Verdict::holds);
  // The fit is under 1, by less than its rounding.
  const ClaimResult close =
      judged("linear", "P[fit_noi < 1] >= 0.9", "n = 4, steps = 1e5", sampled);
  CHECK(close.verdict() == Verdict::inconclusive);
  CHECK_HAS(describe(close), "within the simulator's rounding");
}

TEST_CASE("Sampled verdicts are wrong less often than alpha, at any scale", "[check][long]") {
  constexpr int seeds = 1500;
  constexpr double alpha = 0.1;
  Draws draws({13, 0}, 0);
  int wrong = 0;
  int found = 0;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    const double p = std::round(10 + 80 * draws.uniform()) / 100;
    const KnownMean mean = random_function_of_means(draws, p);
    const std::array scales{"1", "1e-300", "1e300", "1e-600"};
    const char* scale = scales.at(draws.word() % scales.size());
    const auto against = [&](double excess, const char* unit) {
      const double bound = mean.value + excess * std::abs(mean.value);
      return judged("control", fmt::format("{0} * ({1}) <= {0} * {2}", unit, mean.text, bound),
                    fmt::format("p = {}", p),
                    {.seed = seed, .alpha = alpha, .schedule = {.max_trials = 2048}});
    };
    CAPTURE(mean.text, p, scale);
    // On the boundary, a verdict is as likely to be wrong as it can ever be.
    const bool is_true = seed % 2 == 0;
    const ClaimResult hardest = against(is_true ? 1e-9 : -1e-9, scale);
    wrong += is_guaranteed(hardest, is_true ? Verdict::violated : Verdict::holds) ? 1 : 0;
    const ClaimResult plain = against(is_true ? 0.4 : -0.4, scale);
    found += is_guaranteed(plain, is_true ? Verdict::holds : Verdict::violated) ? 1 : 0;
    REQUIRE_FALSE(is_guaranteed(plain, is_true ? Verdict::violated : Verdict::holds));
    if (seed % 5 == 0) REQUIRE(against(is_true ? 0.4 : -0.4, "1").verdict() == plain.verdict());
  }
  // One tail of two looks spends a third of alpha.
  CHECK(wrong <= seeds * alpha / 3);
  CHECK(found >= 0.99 * seeds);
}

TEST_CASE("A statement about every draw that was only sampled says so, and passes it on",
          "[check]") {
  const auto outcome = [](const std::string& lines) { return outcome_of(judge("control", lines)); };
  CHECK(outcome("statement = 'always[uniform <= 0.9999999]'") == "holds sampled");
  CHECK(outcome("statement = 'always[uniform <= 0.99]'") == "violated finite-sample");
  CHECK(outcome("statement = 'always[uniform <= 1]'") == "holds exact");
  const std::string assuming = "\nassume = ['always[uniform <= 0.9999999]']";
  CHECK(outcome("statement = 'E[coin] <= 0.6'" + assuming) == "holds sampled");
  CHECK(outcome("statement = 'E[coin] <= 0.4'" + assuming) == "violated sampled");
}

TEST_CASE("An identity has one rule, by its tolerance", "[check]") {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    const auto verdict = [&](const std::string& lines) {
      return judge("control", lines, {.seed = seed}).verdict();
    };
    CHECK(verdict("statement = 'E[uniform] == 0.502'") == Verdict::holds);
    CHECK(verdict("statement = 'E[uniform] == 0.51'") == Verdict::violated);
    CHECK(verdict("statement = 'E[uniform] == 0.51'\ntolerance = 0.02") == Verdict::holds);
  }
  const std::string coins = "\ngrid = { learner = 'fixed', noise = 0.5 }";
  const auto exact = [&](const std::string& lines) {
    return outcome_of(judge("online", lines + coins));
  };
  CHECK(exact("statement = 'E[emp_old] == 0.505'") == "holds exact");
  CHECK(exact("statement = 'E[emp_old] == 0.506'") == "violated exact");
  CHECK(exact("statement = 'E[emp_old] == 0.5 + 1e-30'\ntolerance = 0") == "violated exact");
  CHECK(exact("statement = 'n <= 0'\nassume = ['n == 1001']") == "assumptions-unmet exact");
}

TEST_CASE("What is declared is checked against the trials", "[check]") {
  // The variance is e(e − 1) = 4.67.
  const auto declaring = [](double variance) {
    return judge("control",
                 fmt::format("statement = 'E[lognormal] <= 1.9'\nvariance = {}", variance));
  };
  CHECK(outcome_of(declaring(4.68)) == "holds finite-sample");
  CHECK(declaring(1).cells[0].finding.error);
  CHECK_HAS(describe(declaring(1)), "contradict the declared variance");

  CHECK_FAILS(on_plain_coin("E[x] <= 0.5", {"x", "", {0, 0.6}}, false),
              "but its simulator declares the range [0, 0.6]");
  CHECK_FAILS(on_plain_coin("P[x] <= 0.5", {"x", "", unit_interval, true}, false),
              "declares it to be 0 or 1");
}

TEST_CASE("A simulator that knows its law only in doubles still gets exact verdicts", "[check]") {
  const Quantity x{"x", "", unit_interval};
  CHECK(outcome_of(on_plain_coin("E[x] <= 0.40001", x, true)) == "holds exact");
  CHECK(outcome_of(on_plain_coin("P[x + 0.2 <= 0.3] <= 0.49", x, true)) == "violated exact");
  CHECK(on_plain_coin("E[x] <= 0.4", x, true).verdict() == Verdict::inconclusive);
}

TEST_CASE("A series through zero has no slope", "[check][long]") {
  Claim remainder = select_claims(builtin_claims(), {"sgd.eq-21-corrected"})[0];
  const Settings from_one{.assignments = {"n=1,4,16", "d=1"}};
  CHECK(verify({remainder}, from_one).claims[0].verdict() == Verdict::assumptions_unmet);
  remainder.assumptions.clear();
  for (const char* features : {"d=1", "d=4*n"}) {
    const Settings settings{.assignments = {"n=1,4,16", features},
                            .schedule = {.max_trials = 2048}};
    CHECK(verify({remainder}, settings).claims[0].verdict() == Verdict::inconclusive);
  }
}
