#include "check/claims/catalogue.hpp"

#include <set>

#include "check/verdict/sentence.hpp"
#include "io/files.hpp"

#include "tests/check/support.hpp"

using namespace genbound;

namespace {

const ClaimResult& result_of(const std::string& id) {
  static const Verification run = verify(builtin_claims(), {});
  const auto found = std::find_if(run.claims.begin(), run.claims.end(),
                                  [&](const ClaimResult& r) { return r.claim.id == id; });
  REQUIRE(found != run.claims.end());
  return *found;
}

}  // namespace

TEST_CASE("Every built-in claim gets its expected verdict", "[check][long]") {
  for (const Claim& claim : builtin_claims()) {
    INFO(claim.id << ": " << describe(result_of(claim.id)));
    CHECK(result_of(claim.id).verdict() == claim.expected);
  }
}

TEST_CASE("The counterexamples have the values derived by hand", "[check][long]") {
  const auto [id, lhs, rhs] =
      GENERATE(table<std::string, double, double>({{"sgd.sigma-w", 0.25, -0.03},
                                                   {"sgd.lemma-a6", 10, 9.25},
                                                   {"sgd.eq-16", 1.99, 0.64},
                                                   {"sgld.eq-63", 0.92, -1.90},
                                                   {"sgld.lemma-b1", 8, 7.50},
                                                   {"online.independence-step", 0.9345, 0.9009}}));
  const Finding& finding = result_of(id).cells[0].finding;
  INFO(id);
  CHECK(finding.evidence == Evidence::exact);
  CHECK(finding.lhs.value == Approx(lhs).margin(0.005));
  CHECK(finding.rhs.value == Approx(rhs).margin(0.005));
  CHECK(result_of("sgd.eq-54").cells[0].finding.lhs.value == Approx(0.028727).margin(1e-6));
}

TEST_CASE("Each REF theorem is decided on 40 cells, 10 with a guarantee", "[check][long]") {
  const std::string id =
      GENERATE("sgd.theorem-4.4", "sgld.theorem-4.6", "linear.theorem-4.7-corrected");
  int decided = 0;
  int guaranteed = 0;
  for (const CellResult& cell : result_of(id).cells) {
    if (cell.finding.verdict != Verdict::holds && cell.finding.verdict != Verdict::violated)
      continue;
    ++decided;
    guaranteed += cell.finding.evidence <= Evidence::finite_sample ? 1 : 0;
  }
  INFO(id);
  CHECK(decided >= 40);
  CHECK(guaranteed >= 10);
}

TEST_CASE("The SGLD theorem is vacuous, and REF matters only in a linear lemma", "[check][long]") {
  for (const char* id : {"sgd.theorem-4.4", "sgld.theorem-4.6"})
    CHECK(result_of(id).ablated_verdict() == Verdict::holds);
  CHECK(result_of("sgld.theorem-4.6").vacuous());
  CHECK_FALSE(result_of("sgd.theorem-4.4").vacuous());
  CHECK_FALSE(result_of("linear.theorem-4.7-corrected").vacuous());
  CHECK(result_of("linear.theorem-4.7-corrected").fit->constant == Approx(0.12).margin(0.02));
  CHECK(result_of("linear.lemma-c3-corrected").ablated_verdict() == Verdict::violated);
  CHECK(result_of("classic.hardt-recht-singer").tightness().value == Approx(0.5).margin(0.03));
}

TEST_CASE("Eq. 82 needs more than a step that converges", "[check]") {
  // The spike has ημ near 1.5, so one step leaves its (1 − q)² near 2.25.
  Claim loosened = select_claims(builtin_claims(), {"linear.eq-82"})[0];
  loosened.assumptions = select_claims(builtin_claims(), {"linear.eq-77"})[0].assumptions;
  const Settings setting{.assignments = {"n=400", "d=1e6", "steps=1", "eta=1.5", "tail=0.001"}};
  CHECK(verify({loosened}, setting).claims[0].verdict() == Verdict::violated);
}

TEST_CASE("The gallery's checks could fail, and each pitfall has a repair", "[check][long]") {
  for (const Claim& claim : select_claims(builtin_claims(), {"classic", "pitfall"})) {
    INFO(claim.id);
    CHECK_FALSE(result_of(claim.id).vacuous());
    if (claim.expected == Verdict::holds) continue;
    CHECK(claim.id.starts_with("pitfall."));
    CHECK(result_of(claim.repair).verdict() == Verdict::holds);
  }
  CHECK(result_of("classic.catoni").ablated_verdict() == Verdict::violated);
}

TEST_CASE("The gallery's page names each of its claims", "[check]") {
  const std::string page = read_text(test::source_file("docs/gallery.md"));
  for (const Claim& claim : select_claims(builtin_claims(), {"classic", "pitfall"})) {
    if (claim.id.ends_with("-corrected")) continue;
    CHECK_HAS(page, '`' + claim.id.substr(claim.id.find('.') + 1) + '`');
  }
}

TEST_CASE("The catalogue is complete in itself", "[check]") {
  std::set<std::string> ids;
  for (const Claim& claim : builtin_claims()) ids.insert(claim.id);
  for (const Claim& claim : builtin_claims()) {
    INFO(claim.id);
    CHECK((!claim.title.empty() && !claim.source.empty() && !claim.search.empty()));
    const bool is_proved = !claim.id.starts_with("tracking.");
    CHECK(claim.fault.empty() != (is_proved && claim.expected == Verdict::violated));
    CHECK((claim.repair.empty() || ids.contains(claim.repair)));
    for (const std::string& step : claim.proof) CHECK(ids.contains(step));
  }
}
