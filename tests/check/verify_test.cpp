#include <fmt/format.h>

#include "check/claims/samples_claim.hpp"
#include "sim/table/population.hpp"
#include "tests/check/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

Finding finding(const std::string& simulator, const std::string& lines,
                const Settings& settings = {}) {
  return judge(simulator, lines, settings).cells.at(0).finding;
}

Verdict on_control(const std::string& statement, const std::string& more = "") {
  return judge("control", fmt::format("statement = '{}'\n{}", statement, more),
               {.schedule = {.max_trials = 1U << 17U}})
      .verdict();
}

}  // namespace

TEST_CASE("Each form of statement gets the verdict that its truth demands", "[check]") {
  const auto [statement, verdict] = GENERATE(table<std::string, Verdict>({
      {"E[uniform] <= 0.52", Verdict::holds},
      {"E[uniform] >= 0.52", Verdict::violated},
      {"0.48 > E[uniform]", Verdict::violated},
      {"E[uniform] <= 0.5", Verdict::inconclusive},
      {"E[uniform^2] == 1 / 3 + 0 * p", Verdict::inconclusive},
      {"E[uniform + 1] == 1.5", Verdict::holds},
      {"E[uniform + 1] == 1.55", Verdict::violated},
      {"E[uniform + 1e-6] >= E[uniform] + 0.01", Verdict::violated},
      // E[√U] = 2/3 and √E[U] = 0.707: averaging the roots would give the other verdict.
      {"sqrt(E[uniform]) <= 0.69", Verdict::violated},
      {"E[coin] / E[uniform + 1] <= 0.34 + 0.01", Verdict::holds},
      {"E[coin] / E[uniform - 1] <= -1.1", Verdict::violated},
      {"1 / E[uniform - 0.5] <= 1", Verdict::inconclusive},
      {"P[uniform < 0.3 and coin] >= 0.14", Verdict::holds},
      {"1 - P[uniform < 0.3 or coin] >= 0.37", Verdict::violated},
      {"always[uniform < 0.995]", Verdict::violated},
      {"always[uniform * coin <= uniform]", Verdict::holds},
  }));
  INFO(statement);
  CHECK(on_control(statement) == verdict);
}

TEST_CASE("The decisive interval is the one that the schedule prescribes", "[check]") {
  // Two cells share α = 0.01, and the first look spends half of a cell's part.
  const Finding first = finding("control", "statement = 'P[coin] <= 0.5'\ngrid = { p = [0, 0.1] }");
  CHECK(first.trials == 1024);
  CHECK(first.alpha_spent == Approx(0.0025));
  CHECK(first.failure->interval.hi == Approx(1 - std::pow(0.00125, 1.0 / 1024)));
  CHECK(std::isnan(first.tightness.value));
  CHECK(first.tightness.interval.hi == Approx(2 * first.failure->interval.hi));
}

TEST_CASE("Means of the same trials are compared by their difference", "[check]") {
  const Finding paired = finding("sgd", "statement = 'E[test_loss] >= E[excess] + 0.12499'");
  CHECK(paired.verdict == Verdict::holds);
  CHECK(paired.trials == 1024);
  CHECK(paired.lhs.interval.width() > 1e-4);
}

TEST_CASE("Rounding around zero is no violation", "[check]") {
  // In Huber's linear part the excess risk is 0, and the gap is 0 up to rounding.
  const auto verdict = [](const std::string& statement) {
    return finding("sgd",
                   fmt::format("statement = '{}'\ngrid = {{ loss = 'huber', n = 3, d = 1, "
                               "steps = 2, eta = 1, radius = 2, noise = 0.3634 }}",
                               statement),
                   {.schedule = {.max_trials = 4096}})
        .verdict;
  };
  CHECK(verdict("E[excess_noi] <= E[gap_noi]") == Verdict::inconclusive);
  CHECK(verdict("E[excess_noi] <= E[gap_noi] + 1e-9") == Verdict::holds);
  CHECK(verdict("E[excess_noi] <= E[gap_noi] - 1e-9") == Verdict::violated);
}

TEST_CASE("An equality is told from a small difference", "[check]") {
  const std::string coins = "\ngrid = { learner = 'fixed', noise = [0.1, 0.3], n = [100, 1000] }";
  CHECK(judge("online", "statement = 'E[emp_old - risk_old] <= 0'" + coins).verdict() ==
        Verdict::holds);
  CHECK(judge("online", "statement = 'E[emp_old] - noise == 0'" + coins).verdict() ==
        Verdict::holds);
  CHECK(judge("online", "statement = 'E[emp_old] - noise >= 1e-11'" + coins).verdict() ==
        Verdict::violated);
  CHECK(on_control("E[1e-15 * uniform] <= 1e-16") == Verdict::violated);
  CHECK(on_control("E[coin] <= 0.1", "assume = ['p != 0']\ngrid = { p = 1e-13 }") ==
        Verdict::holds);
}

TEST_CASE("A rare event can be bounded from below too", "[check]") {
  const auto rare = [](const std::string& statement) {
    return finding(
        "online",
        fmt::format("statement = '{}'\ngrid = {{ learner = 'fixed', noise = 0.5 }}", statement));
  };
  CHECK(rare("P[emp_old >= 0.612] >= 7e-13").verdict == Verdict::holds);
  CHECK(rare("P[emp_old >= 0.612] >= 8e-13").verdict == Verdict::violated);
  CHECK(rare("P[emp_old < 0.612] <= 1 - 1e-10").verdict == Verdict::violated);
  CHECK(rare("P[emp_old >= 0.7] >= 1e-40").lhs.value == Approx(8.83e-38).epsilon(0.01));
  CHECK(on_control("P[coin] >= 1e-20", "grid = { p = 0 }") == Verdict::inconclusive);
}

TEST_CASE("A stated variance is that of the difference of the sides", "[check]") {
  const Finding plain = finding("control", "statement = 'E[lognormal] <= 3'\nvariance = 5");
  const Finding scaled =
      finding("control", "statement = '10 * E[lognormal] <= 30'\nvariance = 500");
  CHECK(scaled.margin.interval.width() == Approx(10 * plain.margin.interval.width()));
  CHECK_FAILS(on_control("E[lognormal] / E[uniform] <= 4", "variance = 5"), "linear in its means");
  CHECK(on_control("E[lognormal] / E[uniform] <= 4", "variance = 'inf'") == Verdict::inconclusive);
}

TEST_CASE("A quantile too far out to bound shows no growth", "[check]") {
  const ClaimResult result =
      judge("online",
            "statement = 'P[emp_old <= c * min(1, 100 / n^2 + 0.1)] >= 0.999'\n"
            "grid = { learner = 'fixed', noise = 0.5, n = [100, 200, 400] }\nfit = { constant = "
            "'c', grid = { learner = 'fixed', noise = 0.5, n = 2 } }");
  CHECK(result.verdict() == Verdict::inconclusive);
}

TEST_CASE("Assumptions come first, and are never a refutation", "[check]") {
  CHECK(on_control("E[coin] <= 0.1", "assume = ['p < 0.5']") == Verdict::assumptions_unmet);
  CHECK(on_control("E[coin] <= 0.1", "assume = ['p <= 0.5']") == Verdict::violated);
  CHECK(on_control("E[coin] <= 0.1", "assume = ['p < 1 and E[uniform] < 0.4']") ==
        Verdict::assumptions_unmet);
  CHECK(on_control("E[coin] <= 0.1", "assume = ['p == 0.5 or E[uniform] < 0.4']") ==
        Verdict::violated);
  CHECK(on_control("E[coin] <= 0.1", "assume = ['E[uniform] < 0.5']") == Verdict::inconclusive);
  CHECK(on_control("E[coin] <= 0.9", "assume = ['p < 0.6']\ngrid = { p = [0.5, 1] }") ==
        Verdict::holds);
  // The statement needs far more trials than an always[…] asks for, and one of those breaks it.
  CHECK(on_control("E[coin] <= 0.51", "assume = ['always[uniform > 0.0002]']") ==
        Verdict::assumptions_unmet);
}

TEST_CASE("The expected verdict never reaches the decision", "[check]") {
  for (const char* expected : {"holds", "violated"}) {
    const ClaimResult result =
        judge("control", fmt::format("statement = 'E[coin] <= 0.4'\nexpected = '{}'", expected));
    CHECK(result.verdict() == Verdict::violated);
    CHECK(result.is_surprise() == (expected == std::string("holds")));
  }
}

TEST_CASE("Evidence says what a verdict rests on", "[check]") {
  const Finding equal = finding(
      "sgd", "statement = 'E[gap_noi] <= (1 - 0.95^steps) * noise^2 / n'\ngrid = { d = 1 }");
  CHECK((equal.verdict == Verdict::holds && equal.tight && equal.evidence == Evidence::exact &&
         equal.trials == 0));
  CHECK(finding("sgd", "statement = 'E[gap_noi] <= 0.001'\ngrid = { d = 1 }").evidence ==
        Evidence::exact);
  CHECK(finding("control", "statement = 'E[uniform] <= 0.6'").evidence == Evidence::finite_sample);
  CHECK(finding("control", "statement = 'E[lognormal] <= 2'\ngrid = { sigma = 0.3 }").evidence ==
        Evidence::asymptotic);

  const Finding proven =
      finding("control", "statement = 'E[lognormal] <= 2'\nvariance = 'e * (e - 1)'");
  CHECK((proven.verdict == Verdict::holds && proven.evidence == Evidence::finite_sample));
  CHECK(on_control("E[lognormal] <= 2", "variance = 'inf'") == Verdict::inconclusive);
}

TEST_CASE("A bound that says nothing is labelled vacuous", "[check]") {
  CHECK(judge("control", "statement = 'P[coin] >= -0.2'").vacuous());
  CHECK(judge("online", "statement = 'P[gap < 1.5] >= 0.999999999999'\ngrid = { noise = 0.1 }")
            .vacuous());
  CHECK(judge("control", "statement = 'E[uniform] <= 0.9'\ntrivial = '0.8'").vacuous());
  CHECK_FALSE(judge("control", "statement = 'E[uniform] <= 0.7'\ntrivial = '0.8'").vacuous());
  CHECK(judge("control", "statement = 'E[uniform] <= 0.4'\ntrivial = '0.3'").verdict() ==
        Verdict::violated);
}

TEST_CASE("Rare failures are summed exactly, or left open after one look", "[check]") {
  const Finding summed = finding(
      "online",
      "statement = 'P[emp_old < 0.612] >= 1 - 7.2e-13'\ngrid = { learner = 'fixed', noise = 0.5 }");
  CHECK(summed.verdict == Verdict::holds);
  CHECK(summed.failure->value == Approx(7.15374e-13));
  CHECK(summed.allowed_failure == Approx(7.2e-13));
  const Finding open = finding("control", "statement = 'P[coin] <= 1e-9'\ngrid = { p = 1e-10 }");
  CHECK((open.verdict == Verdict::inconclusive && open.trials == 1024));
}

TEST_CASE("Divergence is a result where it decides the claim, and an error elsewhere",
          "[check][long]") {
  const std::string diverging = "\ngrid = { n = 4, d = 8, eta = 50, steps = 5000 }";
  CHECK(finding("sgd", "statement = 'E[excess] <= 1'" + diverging).verdict == Verdict::violated);
  CHECK(
      finding("linear", "statement = 'P[excess_drawn <= ref_alpha] >= 0.9'" + diverging).verdict ==
      Verdict::violated);
  const Finding broken = finding("sgd", "statement = 'E[gap] <= 1'" + diverging);
  CHECK((broken.error && broken.verdict == Verdict::inconclusive));
  CHECK_HAS(broken.note, "not finite");
  CHECK(finding("sgd", "statement = 'always[excess <= 0.001 * excess]'" + diverging).error);
  CHECK(finding("sgd", "statement = 'ref_alpha <= 2'\ngrid = { steps = 0 }").error);
  CHECK(finding("control", "statement = 'P[log(uniform - 0.5) < 0] >= 0.1'").error);
  CHECK(finding("control", "statement = 'E[uniform] <= sqrt(-1)'").error);
}

TEST_CASE("A slope is that of the logarithms", "[check]") {
  // The variance of a mean of n coins falls as 1/n.
  const Finding exact = finding("online",
                                "statement = 'slope[E[(emp_old - risk_old)^2]] == -1'\ngrid = { "
                                "learner = 'fixed', noise = 0.3, n = [3, 10, 50] }");
  CHECK((exact.verdict == Verdict::holds && exact.tight));
  CHECK(on_control("slope[P[coin]] <= 0.8", "along = 'p'\ngrid = { p = [0.1, 0.4] }") ==
        Verdict::violated);
  CHECK(on_control("slope[P[coin]] <= 1.2", "along = 'p'\ngrid = { p = [0.1, 0.4] }") ==
        Verdict::holds);
}

TEST_CASE("Only a need that keeps growing refutes a fitted constant", "[check]") {
  const auto fitted = [](const std::string& shape) {
    return judge(
        "online",
        fmt::format(
            "statement = 'E[(emp_old - risk_old)^2] <= c * {}'\n"
            "grid = {{ learner = 'fixed', noise = 0.5, n = [16, 64, 256] }}\n"
            "fit = {{ constant = 'c', grid = {{ learner = 'fixed', noise = 0.5, n = [2, 4] }} }}",
            shape));
  };
  const ClaimResult right = fitted("n^-1");
  CHECK(right.verdict() == Verdict::holds);
  CHECK(right.fit->constant == Approx(0.25));
  CHECK(fitted("n^-2").verdict() == Verdict::violated);
  // This need grows as n on the grid, and stops at n = 256.
  CHECK(fitted("n^-1 / min(n, 256)").verdict() == Verdict::inconclusive);
  const ClaimResult levelling = fitted("(1 + 30 / n) / n");
  CHECK(levelling.verdict() == Verdict::inconclusive);
  CHECK(levelling.cells[2].finding.needed_constant->value == Approx(0.25 / (1 + 30.0 / 256)));
}

TEST_CASE("Sizes where no constant will do show no growth", "[check]") {
  // The bound is 0 at the sizes that `zero` names. Elsewhere the need is about 0.8 `growth`.
  const auto verdict = [](const std::string& zero, const std::string& growth) {
    return judge(
               "online",
               fmt::format(
                   "statement = 'P[abs(emp_old - risk_old) <= c * min(1, {}) / sqrt(n) / {}] >= "
                   "0.9'\n"
                   "grid = {{ learner = 'fixed', noise = 0.5, n = [16, 64, 256] }}\n"
                   "fit = {{ constant = 'c', grid = {{ learner = 'fixed', noise = 0.5, n = 4 }} }}",
                   zero, growth))
        .verdict();
  };
  CHECK(verdict("abs(n - 16) * abs(n - 64)", "min(n / 4, 256)") == Verdict::inconclusive);
  CHECK(verdict("abs(n - 16)", "(n / 4)") == Verdict::violated);
}

TEST_CASE("Terms get their means, and an ablation its own verdict", "[check]") {
  const ClaimResult result = judge("control",
                                   "statement = 'E[uniform] <= a + b'\nlet = { a = 'E[coin]', b = "
                                   "0.25 }\nterms = ['a', 'b']\nablate = 'a'");
  CHECK(result.verdict() == Verdict::holds);
  CHECK(result.ablated_verdict() == Verdict::violated);
  CHECK(result.cells[0].terms[0] == Approx(0.5).margin(0.06));
}

TEST_CASE("What a table cannot show is reported, and excuses a violation", "[check]") {
  const Population table = population("x,y\n1,1\n2,5\n3,2\n4,9\n", "y");
  const ClaimResult result =
      judge("sgd", "statement = 'E[excess] <= 0'\nassume = [{ label = 'Gaussian data' }]",
            {.table = &table});
  CHECK(result.verdict() == Verdict::inconclusive);
  CHECK(result.cells[0].assumptions[0].unchecked);
  const ClaimResult partial =
      judge("online", "statement = 'E[gap] <= 1'\ngrid = { learner = ['fixed', 'table'] }",
            {.table = &table});
  CHECK(partial.cells.size() == 1);
  CHECK_HAS(partial.notes.at(0), "the fixed learner");
}

TEST_CASE("Trials from elsewhere get one look at the full level", "[check]") {
  std::string csv = "Val Loss,note\n";
  for (int row = 0; row < 100; ++row) csv += row < 5 ? "1,a\n" : "0,\n";
  const auto judged = [&](const std::string& statement, const std::vector<std::string>& ranges) {
    return verify({samples_claim(Table(csv, "s.csv"), statement, ranges)},
                  {.alpha = 0.05, .schedule = Schedule::single_look(100)})
        .claims[0]
        .cells[0]
        .finding;
  };
  CHECK(judged("P[val_loss > 0.5] <= 0.2", {}).lhs.interval.hi == Approx(0.1128349));
  const Finding bounded = judged("E[`val loss`] <= 0.3", {"Val Loss=0,1"});
  CHECK((bounded.verdict == Verdict::holds && bounded.evidence == Evidence::finite_sample));
  CHECK(judged("E[val_loss] <= 0.3", {}).evidence == Evidence::asymptotic);
  CHECK_FAILS(judged("E[val_loss] <= 1", {"val_loss=0,0.5"}),
              "s.csv, line 2, column 'Val Loss': 1 is outside");
  CHECK_FAILS(judged("E[vol_loss] <= 1", {}), "did you mean 'Val Loss'?");
  csv += "NA,b\n";
  CHECK_FAILS(judged("E[val_loss] <= 1", {}), "line 102, column 'Val Loss': the value is missing");
}

TEST_CASE("A fitted constant may scale the limit of a probability", "[check]") {
  // One fair coin is 1 with chance 1/2, so the constant is 2.
  const ClaimResult result = judge(
      "online",
      "statement = 'P[emp_old > 0.5] <= c / 4'\ngrid = { learner = 'fixed', noise = 0.25, n = 1 }\n"
      "fit = { constant = 'c', grid = { learner = 'fixed', noise = 0.5, n = 1 } }");
  CHECK(result.fit->constant == Approx(2).epsilon(0.1));
  CHECK(result.verdict() == Verdict::holds);
}
