// Variances, and means inside means.

#include <fmt/format.h>

#include "base/threads.hpp"
#include "check/claims/samples_claim.hpp"
#include "check/search/falsify.hpp"
#include "check/verdict/sentence.hpp"
#include "check/verdict/shards.hpp"
#include "tests/check/support.hpp"

namespace genbound::test::moments {
namespace {

std::string outcome_of(const Finding& finding) {
  return fmt::format("{} {}{}{}", name_of(finding.verdict), name_of(finding.evidence),
                     finding.tight ? " tight" : "", finding.error ? " error" : "");
}

Finding sampled(const std::string& statement, const Settings& settings) {
  const auto lines = fmt::format("statement = '{}'\ngrid = {{ p = 0.3 }}", statement);
  return judge("control", lines, settings).cells.at(0).finding;
}

Finding on_coins(const std::string& statement, const std::string& grid,
                 const Settings& settings = {}) {
  const auto lines =
      fmt::format("statement = '{}'\ngrid = {{ learner = 'fixed', {} }}", statement, grid);
  return judge("online", lines, settings).cells.at(0).finding;
}

Finding on_rows(const std::string& statement, const std::function<double(int)>& row) {
  const Table table(lines_of("x", 4000, [&](int i) { return fmt::format("{}", row(i)); }), "t.csv");
  const Settings one_look{.schedule = Schedule::single_look(4000)};
  return verify({samples_claim(table, statement, {})}, one_look).claims[0].cells.at(0).finding;
}

}  // namespace

TEST_CASE("Variances and inner means are exact where sums are", "[check]") {
  const auto [statement, grid, outcome] = GENERATE(table<std::string, std::string, std::string>({
      {"Var[emp_old] <= noise * (1 - noise) / n", "noise = 0.3, n = 5000", "holds exact tight"},
      {"Var[abs(1e200 + emp_old)] <= 0.0209999", "noise = 0.3, n = 10", "violated exact"},
      {"Var[emp_old < 0.9] <= 0", "noise = 0.5, n = 3000", "violated exact"},
      {"Var[1 / emp_old] <= 1", "noise = 0.5, n = 3", "inconclusive exact error"},
      {"sqrt(Var[sin(risk_old)]) + 1 <= 1", "noise = 0.3, n = 5", "holds exact tight"},
      {"Var[n] + Var[emp_old - emp_old] <= 0", "noise = 0.5, n = 3", "holds exact tight"},
      {"E[(emp_old^2 - E[emp_old^2])^2] >= Var[emp_old^2]", "noise = 0.3, n = 50",
       "holds exact tight"},
      // Three outcomes of five lie a whole deviation from the mean or more, and the middle one on
      // it.
      {"P[abs(emp_old - 0.5) >= sqrt(Var[emp_old])] <= 10 / 16", "noise = 0.5, n = 4",
       "holds exact tight"},
      {"P[sin(emp_old - 0.5) >= E[sin(emp_old - 0.5)]] >= 11 / 16", "noise = 0.5, n = 4",
       "holds exact tight"},
      // Here the rarest outcomes move the mean off an outcome.
      {"P[emp_old <= E[min(emp_old, 0.99)]] >= 0.5", "noise = 0.5, n = 1000", "violated exact"},
      {"always[emp_old^2 < 2 * E[emp_old^2]]", "noise = 0.5, n = 1", "violated exact"},
      {"E[exp(n * kl(emp_old, noise))] <= 2.5", "noise = 0.1, n = 2", "holds exact tight"},
  }));
  INFO(statement);
  CHECK(outcome_of(on_coins(statement, grid)) == outcome);
}

TEST_CASE("Variances and inner means from trials say what they rest on", "[check]") {
  const auto [statement, outcome] = GENERATE(table<std::string, std::string>({
      {"Var[uniform] <= 0.1", "holds finite-sample"},
      {"Var[1e20 + 1e-200 * uniform] <= 0.07e-400", "violated finite-sample"},
      {"Var[uniform] <= 0.25", "holds exact"},
      {"Var[log(lognormal)] <= 1.2", "holds asymptotic"},
      {"Var[lognormal] <= 2", "violated finite-sample"},
      {"Var[sqrt(uniform - 0.5)] <= 1", "inconclusive asymptotic error"},
      {"P[uniform - E[uniform] > 0.3] <= 0.25", "holds finite-sample"},
      {"P[abs(uniform - E[uniform]) > sqrt(Var[uniform])] <= 0.3", "violated finite-sample"},
      {"P[lognormal > E[lognormal]] <= 0.4", "holds asymptotic"},
      {"E[(uniform - E[lognormal])^2] <= 0.5", "violated asymptotic"},
      {"E[coin * exp(uniform) - E[coin * exp(uniform)]] <= 0", "holds exact tight"},
      {"always[uniform <= E[uniform] + 0.4]", "violated finite-sample"},
      {"always[uniform <= E[uniform] + 0.55]", "holds sampled"},
      {"always[uniform <= E[uniform] + 0.499]", "inconclusive sampled"},
      {"always[uniform < E[lognormal] - 1]", "violated asymptotic"},
      // The first looks leave 0 in the denominator's interval, which is no error.
      {"E[uniform / E[uniform * (uniform < 0.05)]] >= 100", "holds finite-sample"},
      {"E[log(uniform - E[uniform])] <= 0", "inconclusive asymptotic error"},
      {"P[uniform > E[1 / coin]] <= 0.5", "inconclusive asymptotic error"},
      {"E[kl(coin, p)] <= 0.7", "holds finite-sample"},
  }));
  INFO(statement);
  CHECK(outcome_of(sampled(statement, {.schedule = {.max_trials = 16384}})) == outcome);
}

TEST_CASE("The intervals of variances and of nested means cover the truth", "[check]") {
  const auto [left, truth] = GENERATE(table<std::string, double>({
      {"Var[uniform^8]", 1.0 / 17 - 1.0 / 81},
      {"Var[coin]", 0.21},
      // With the inner estimate taken for its mean, these would be far off on most seeds.
      {"P[uniform < 0.5 + 20 * (E[coin] - p)]", 0.5},
      {"E[abs(uniform - 0.5 + 20 * (E[coin] - p))]", 0.25},
      {"P[uniform < 0.5 + 2 * (P[uniform < 0.5 + 5 * (E[coin] - p)] - 0.5)]", 0.5},
  }));
  constexpr int seeds = 100;
  constexpr double alpha = 0.1;
  int missed = 0;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    const Settings settings{.seed = seed, .alpha = alpha, .schedule = Schedule::single_look(1024)};
    const Finding finding = sampled(fmt::format("{} <= {}", left, truth), settings);
    missed +=
        finding.lhs.interval.contains(truth) && finding.verdict == Verdict::inconclusive ? 0 : 1;
  }
  INFO(left);
  CHECK(missed <= alpha * seeds);
}

TEST_CASE("An inner mean has trials of its own, and half of the error level", "[check]") {
  const Settings settings{.alpha = 0.1, .schedule = Schedule::single_look(1024)};
  // On the same trials, this would be exactly the square of the coin's mean.
  const double mean = sampled("E[coin] <= 0", settings).lhs.value;
  CHECK(sampled("E[coin * E[coin]] <= 0", settings).lhs.value != Approx(mean * mean));

  const Finding nested = sampled("P[coin and E[uniform] > 0.1] <= 0.3", settings);
  const Finding plain = sampled("P[coin] <= 0.3", {.alpha = 0.05, .schedule = settings.schedule});
  CHECK(nested.lhs.interval.hi == plain.lhs.interval.hi);
  CHECK(nested.alpha_spent == 0.1);
}

TEST_CASE("Ties in a trial are still settled beside a sampled inner mean", "[check]") {
  const Finding finding =
      on_coins("P[emp_old >= 0.3 and emp_old^2 < E[emp_old^2]] >= 0.2", "noise = 0.3, n = 10",
               {.schedule = {.max_trials = 16384}, .enumeration_limit = 0});
  CHECK(outcome_of(finding) == "holds finite-sample");
  CHECK(finding.lhs.interval.contains(0.2668));
}

TEST_CASE("The variance of samples is disturbed neither by their mean nor by their order",
          "[check]") {
  const auto sorted = [](int i) { return 1e12 + i; };
  const Finding finding = on_rows("Var[x] <= 1.6e6", sorted);
  CHECK(finding.verdict == Verdict::holds);
  CHECK(finding.lhs.value == Approx(4000.0 * 4001 / 12));
  CHECK(on_rows("Var[x] <= 1.1e6", sorted).verdict == Verdict::violated);
  CHECK_FAILS(on_rows("P[x > E[x]] <= 0.6", sorted), "needs trials of its own");
}

TEST_CASE("Inner means give the same numbers on any threads, and in shards", "[check]") {
  const std::vector claims{claim("control",
                                 "statement = 'E[abs(coin - E[coin])] <= 2.2 * Var[coin]'\n"
                                 "assume = ['P[uniform > E[coin]] >= 0.3']\n"
                                 "grid = { p = [0.2, 0.4, 0.6] }")};
  const auto numbers = [](const Verification& run) {
    std::string text;
    for (const CellResult& cell : run.claims[0].cells) text += standing_text({cell.finding});
    return text;
  };
  const int threads = thread_count();
  set_thread_count(1);
  const Verification whole = verify(claims, {});
  CHECK(whole.claims[0].verdict() == Verdict::holds);
  set_thread_count(3);
  CHECK(numbers(verify(claims, {})) == numbers(whole));
  set_thread_count(threads);
  Journal journal = verify_shard(claims, {}, {0, 2});
  journal.merge(verify_shard(claims, {}, {1, 2}));
  CHECK(numbers(verify_from(claims, {}, journal)) == numbers(whole));

  // Without the assumption, the statement would take over the number of that one's test.
  std::vector fewer = claims;
  fewer[0].assumptions.clear();
  CHECK_FAILS(verify_from(fewer, {}, journal), "with one build of genbound");
}

TEST_CASE("A constant is fitted, and a counterexample found, around an inner mean", "[check]") {
  const ClaimResult fitted = judge("control",
                                   "statement = 'P[uniform - E[uniform] <= c * p] >= 0.9'\n"
                                   "fit = { constant = 'c', grid = { p = 0.2 } }\n"
                                   "along = 'p'\ngrid = { p = 0.3 }");
  CHECK(fitted.fit->constant == Approx(2).epsilon(0.05));
  CHECK(fitted.fit->cells.at(0).finding.needed_constant->interval.contains(2));
  CHECK(fitted.verdict() == Verdict::holds);

  const auto broken = [](const std::string& statement) {
    const auto lines = fmt::format("statement = '{}'\nsearch = {{ p = [0.01, 0.6] }}", statement);
    return falsify(claim("control", lines), {}, {100}).found;
  };
  CHECK(broken("P[uniform < E[coin]] <= 0.45"));
  CHECK(broken("Var[coin] <= 0.2"));
  CHECK_FALSE(broken("P[uniform < E[coin]] <= 0.65"));
}

TEST_CASE("What variances and inner means cannot do is refused", "[check]") {
  CHECK_FAILS(judge("control", "statement = 'Var[lognormal] <= 9'\nvariance = 5"),
              "linear in its means");
  CHECK_FAILS(judge("online", "statement = 'P[gap > slope[E[gap]]] <= 1'\ngrid = { n = [2, 4] }"),
              "a slope cannot stand inside");
}

}  // namespace genbound::test::moments
