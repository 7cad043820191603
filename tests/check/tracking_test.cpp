#include "check/verdict/tracking.hpp"

#include "check/claims/catalogue.hpp"
#include "check/claims/claim_file.hpp"
#include "check/verdict/result_json.hpp"
#include "tests/check/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

std::array<std::size_t, 3> pair_counts(const Tracking& tracking, const std::string& key) {
  const Tracking::Pairs& pairs = tracking.pairs.at(key);
  return {pairs.same, pairs.opposite, pairs.unresolved};
}

ClaimResult judge_binomial(const std::string& lines) {
  const std::string head = "format = 1\n[[claim]]\nid = 'a'\nmodel = 'x = binomial(n, p)'\n";
  return verify(parse_claims(head + lines, "a.toml"), {}).claims[0];
}

}  // namespace

TEST_CASE("A track counts the pairs that each measure orders rightly", "[check]") {
  // The mean np rises with both keys. The variance is the same at p and 1 − p.
  const ClaimResult result = judge_binomial(
      "statement = 'E[x] <= n'\nassume = ['n < 9']\ngrid = { n = [2, 4, 8, 16], p = [0.3, 0.7] }\n"
      "track = { target = 'x', by = ['Var[x]', 'p / n'], bound = '2 * n' }");
  const std::vector<Tracking> tracking = tracking_of(result);
  using Counts = std::array<std::size_t, 3>;
  CHECK(tracking.at(0).settings == 6);
  CHECK(pair_counts(tracking[0], "n") == Counts{6, 0, 0});
  CHECK(pair_counts(tracking[0], "p") == Counts{0, 0, 3});
  CHECK(pair_counts(tracking.at(1), "n") == Counts{0, 6, 0});
  CHECK(pair_counts(tracking[1], "p") == Counts{3, 0, 0});
  // Of 15 pairs, 3 tie in the variance, and 2 of the other 12 are in the opposite order.
  CHECK(tracking[0].kendall == Approx((10 - 2) / std::sqrt(15 * 12)));

  const Json means = to_json(result)["cells"][1]["tracked"].at(0);
  CHECK(means["target"]["mean"].get<double>() == Approx(1.4));
  CHECK(means["by"][0]["mean"].get<double>() == Approx(0.42));
  CHECK(means["bound"]["mean"] == 4);
}

TEST_CASE("A slope is tracked at each of its sizes", "[check]") {
  const ClaimResult result = judge_binomial(
      "statement = 'slope[E[x]] >= 0.5'\ngrid = { n = [8, 2, 4], p = '1 / sqrt(n)' }\n"
      "track = { target = 'x', by = 'p' }");
  CHECK(result.cells.at(0).tracked.at(1).at(0).value == Approx(2));
  CHECK(tracking_of(result).at(0).pairs.at("n").opposite == 3);
}

TEST_CASE("A slope along the noise is left out where the noise is fixed", "[check]") {
  const auto claims = select_claims(builtin_claims(), {"tracking.sgd-noise"});
  const Population table = population("a,y\n1,2\n2,1\n3,7\n4,5\n", "y");
  for (const Settings& settings : {Settings{.table = &table}, Settings{.assignments = {"noise=0"}}})
    CHECK_HAS(verify(claims, settings).claims[0].notes.at(0), "a slope needs two or more");
}

TEST_CASE("Chance differences leave a tracked pair open", "[check]") {
  const ClaimResult result = judge("control",
                                   "statement = 'E[coin] <= 0.95'\ngrid = { p = [0.1, 0.5, 0.9] }\n"
                                   "track = { target = 'coin', by = ['uniform'] }");
  CHECK(tracking_of(result).at(0).pairs.at("p").unresolved == 3);
}

TEST_CASE("A faulty track is refused where it stands", "[check]") {
  const std::string start = "statement = 'E[gap] <= 1'\ntrack = ";
  CHECK_FAILS(claim("sgd", start + "{ target = 'gap' }"), "track needs 'target' and 'by'");
  CHECK_FAILS(claim("sgd", start + "{ target = 'gap', by = [] }"), "from 1 to 3 measures");
  CHECK_FAILS(claim("sgd", start + "{ target = 'gap', by = 'exces' }"), "did you mean 'excess'");
  CHECK_FAILS(judge_binomial("statement = 'E[x] <= n'\ngrid = { n = 2, p = 0.5 }\n"
                             "track = { target = 'y', by = 'x' }"),
              "unknown name 'y'");
}

TEST_CASE("A quick gate keeps its guarantee where betting decides it too", "[check]") {
  const auto evidence = [](const std::string& gate) {
    return judge("control", "statement = 'E[coin] <= 0.99'\nquick_gates = 'student'\nassume = ['" +
                                gate + "']")
        .evidence();
  };
  CHECK(evidence("E[uniform] <= 0.9") == Evidence::finite_sample);
  // The mean is 1.65, but 1,024 trials cannot rule out a rare value near the limit.
  CHECK(evidence("E[min(lognormal, 1e6)] <= 3") == Evidence::asymptotic);
}
