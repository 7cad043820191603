#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "check/claims/claim_file.hpp"
#include "check/search/falsify.hpp"
#include "check/verdict/result_json.hpp"
#include "check/verdict/sentence.hpp"
#include "tests/check/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

/// The model starts on line 4.
Claim model_claim(const std::string& model, const std::string& lines) {
  return parse_claims(
      fmt::format("[[claim]]\nid = 'mine'\nmodel = '''\n{}\n'''\n{}\n", model, lines),
      "mine.toml")[0];
}

ClaimResult judge_model(const std::string& model, const std::string& lines,
                        const std::vector<std::string>& assignments = {}) {
  return verify({model_claim(model, lines)}, {.assignments = assignments}).claims[0];
}

std::string settings_of(const ClaimResult& result) {
  std::vector<std::string> settings;
  settings.reserve(result.cells.size());
  for (const CellResult& cell : result.cells) settings.push_back(describe_setting(cell));
  return join(settings, "; ");
}

}  // namespace

TEST_CASE("A model's mistake has its place in the file, in each kind of TOML string", "[check]") {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"model = 'x = 1; y = x ^ 2'", "line 3, column 23"},
      {"model = '''x = 2 ^ 2'''", "line 3, column 18"},
      {"model = '''\n  x = 1\n  y = x ^ 2'''", "line 5, column 9"},
      {"model = \"\"\"\nx = 1\ny = x ^ 2\"\"\"", "line 5, column 7"},
      {R"(model = "x = 1\ny =\tx ^ 2")", "line 3, column 24"},
      {R"(model = "\u03B4 = 1 ^ 2")", "line 3, column 21"},
      {"model = \"\"\"\nx = 1 + \\\n   2\ny = \\\\\n x ^ 2\"\"\"", "line 7, column 4"},
      {"model = '@m'\n[models]\n'δ' = ''\nm = '''\nx = 2 ^ 2'''", "line 7, column 7"},
  };
  for (const auto& [lines, place] : cases) {
    const std::string text = "[[claim]]\nid = 'a'\n" + lines + '\n';
    CAPTURE(text);
    for (const std::string& spelling : {text, replace_all(text, "\n", "\r\n")})
      CHECK_FAILS(parse_claims(spelling, "a.toml"), "a.toml, " + place + ": '^'");
  }
  CHECK_FAILS(parse_claims("claim = [{ id = 'δδ', model = '''x = 2 ^ 2''' }]", "a.toml"),
              "line 1, column 40: '^'");
}

TEST_CASE("A claim with a model is checked when it is read, without running it", "[check]") {
  const std::string model = "x = mean(normal(size=n))";
  const auto with = [&](const std::string& lines) { return model_claim(model, lines); };
  const std::string statement = "statement = 'E[x] <= 1'\n";
  CHECK(with(statement + "grid = { n = 1e15 }").parameter("n")->domain.whole);
  CHECK_FAILS(with(statement), "line 4, column 22: unknown name 'n'");
  CHECK_FAILS(with("statement = 'E[x] <= detla'\ngrid = { n = 1, delta = 1 }"),
              "line 6, column 22: unknown name 'detla'; did you mean 'delta'?");
  CHECK_FAILS(with(statement + "grid = { n = [1, -2.5] }"), "column 18: n must be a whole number");
  CHECK_FAILS(with(statement + "search = { n = [1, 2.5] }"), "n must be a whole number");
  CHECK_FAILS(with(statement + "grid = { n = 1, d = 0.5 }\nwhole = ['d']"), "listed in whole");
  CHECK_FAILS(with(statement + "grid = { n = 1 }\nwhole = ['d']"), "'d' is no key");
  CHECK_FAILS(with(statement + "grid = [{ n = 1 }, { d = 2 }]"), "a cell gives 'd' no value");
  CHECK_FAILS(with(statement + "grid = { n = 1, x = 2 }"), "also assigned by its model");
  CHECK_FAILS(with(statement + "let = { n = '2 * x' }"), "only keys and let names, not 'x'");
  CHECK_FAILS(with(statement + "simulator = 'sgd'"), "not both");
  CHECK_FAILS(model_claim("n = 5\n" + model, statement + "grid = { n = 1 }"), "has no effect");
  CHECK_FAILS(parse_claims("[models]\nmine = 'x = 1'\n[[claim]]\nid = 'a'\nmodel = '@nine'", "a"),
              "did you mean 'mine'?");
  CHECK_FAILS(claim("sgd", "statement = 'E[gap] <= 1'\nwhole = ['n']"), "goes with a model");
  CHECK_FAILS(judge_model("x = ones(2)", statement), "does not end as one number");
}

TEST_CASE("A model's cells get every key, from the grid, a definition or the search", "[check]") {
  const std::string model = "for t in range(m): x = binomial(n, p)";
  const std::string lines = R"(statement = 'E[x] == n * third + 0 * t'
tolerance = 0
let = { third = '1 / 3', p = 'third', m = '2 * k' }
search = { n = [1, 100], t = [1, 4], k = 1 }
)";
  const ClaimResult result = judge_model(model, lines + "grid = [{ n = 3 }, { t = 0.5, p = 0 }]");
  CHECK(settings_of(result) == "n=3, p=0.3333, m=2, t=2, k=1; t=0.5, p=0, n=10, m=2, k=1");
  // Only a true third makes the sides equal.
  CHECK(result.cells[0].finding.verdict == Verdict::holds);
  CHECK(result.cells[0].finding.tight);
  CHECK(result.cells[1].finding.verdict == Verdict::violated);
  CHECK(result.claim.parameter("k")->domain.whole);
  CHECK_FALSE(find_named(result.claim.search, "t")->whole);
  CHECK(settings_of(judge_model(model, lines + "grid = { n = 3 }", {"k=2", "t=5,6"})) ==
        "n=3, m=4, p=0.3333, t=5, k=2; n=3, m=4, p=0.3333, t=6, k=2");
}

TEST_CASE("Cells that differ only in a key of the statement share their trials", "[check]") {
  const ClaimResult result =
      judge_model("x = uniform()", "statement = 'E[x] <= c'\ngrid = { c = [0.8, 0.9] }");
  CHECK(result.cells[0].finding.lhs.value == result.cells[1].finding.lhs.value);
  CHECK(result.cells[1].parameters.text() == "c=0.9");
}

TEST_CASE("Without a grid, the cells are spread over the search, where the assumptions hold",
          "[check]") {
  const ClaimResult result =
      judge_model("x = a + k",
                  "statement = 'x <= 200'\nassume = 'k < 9 * a'\nwhole = 'k'\n"
                  "search = { a = [0.01, 1], k = [1, 100] }");
  std::set<double> values;
  for (const CellResult& cell : result.cells) {
    const double k = cell.parameters.number("k");
    CHECK((k == std::floor(k) && k >= 1 && cell.parameters.number("a") <= 1));
    CHECK(cell.finding.verdict == Verdict::holds);
    values.insert(cell.parameters.number("a"));
  }
  CHECK(values.size() >= 10);
}

TEST_CASE("A model's fault is an error, unless an assumption excludes the cell", "[check]") {
  const std::string model = "early = n - 2\nx = uniform(size=n)[2]\nlate = n";
  const auto assuming = [&](const std::string& assumptions) {
    return judge_model(model,
                       "statement = 'E[x] <= 1'\ngrid = { n = [2, 3] }\nassume = " + assumptions);
  };
  for (const char* assumptions : {"'n > 2'", "'early > 0'", "['E[x] < 1', 'late > 0 and n > 2']"}) {
    const ClaimResult result = assuming(assumptions);
    CHECK(result.cells.at(0).finding.verdict == Verdict::assumptions_unmet);
    CHECK(result.cells.at(1).finding.verdict == Verdict::holds);
  }
  for (const char* assumptions : {"[]", "'n > 1'", "'late > 2'", "'E[x] > 2'"}) {
    CHECK_FAILS(assuming(assumptions), "mine.toml, line 5, column 5");
    CHECK_FAILS(assuming(assumptions), "n=2");
  }
  const std::string search = "statement = 'E[x] <= 1'\nsearch = { n = [1, 9] }\n";
  CHECK_FAILS(falsify(model_claim(model, search), {}, {.evaluations = 50}), "line 5, column 5");
  CHECK_FALSE(
      falsify(model_claim(model, search + "assume = 'n > 2'"), {}, {.evaluations = 50}).found);
}

TEST_CASE("A verdict that uses an asserted range says so", "[check]") {
  const std::string model = "z = normal()\nx = z / sqrt(1 + z**2) * 1\nassert -1 <= x <= 1";
  const ClaimResult mean = judge_model(model, "statement = 'E[x] <= 0.5'");
  CHECK(mean.evidence() == Evidence::finite_sample);
  CHECK_HAS(describe(mean), "rests on the assert at mine.toml, line 6");
  CHECK(to_json(mean)["cells"][0]["rests_on"].size() == 1);
  CHECK_HAS(describe(judge_model(model, "statement = 'P[x > 2] <= 0'")), "rests on the assert");
  CHECK_FALSE(has(describe(judge_model(model, "statement = 'P[x > 0] <= 0.7'")), "rests on"));
  CHECK_FAILS(judge_model("x = normal()\nassert x <= 1", "statement = 'E[x] <= 5'"),
              "assert fails");
}

TEST_CASE("A condition on a model's constants is not vacuous for being decided", "[check]") {
  const ClaimResult result =
      judge_model("x = 1 / n", "statement = 'always[x < 1]'\ngrid = { n = 2 }");
  CHECK(result.cells.at(0).finding.verdict == Verdict::holds);
  CHECK_FALSE(result.cells.at(0).vacuous);
}

TEST_CASE("The rounding of a rare ill-conditioned trial breaks no claim", "[check]") {
  const std::string model =
      "X, y = normal(size=(n, n)), normal(size=n)\nh = max(diag(X @ inv(X.T @ X) @ X.T))\n"
      "error = mean((X @ X.T @ solve(X @ X.T, y) - y)**2)";
  const auto verdict = [&](const std::string& statement) {
    const std::string lines = "statement = '" + statement + "'\ngrid = { n = [3, 4, 6] }";
    return to_json(judge_model(model, lines))["verdict"];
  };
  CHECK(verdict("always[h <= 1]") == "holds");
  CHECK(verdict("always[h <= 0.999999]") == "violated");
  CHECK(verdict("P[error > 0] <= 0.001") == "inconclusive");
  const std::string finite =
      "X = integers(1, 20, size=(2, 2)) + eye(2) * sqrt(2) / 1000\nh = (X @ inv(X.T @ X) @ X.T)[0, "
      "0]";
  CHECK(to_json(judge_model(finite, "statement = 'always[h <= 1]'"))["verdict"] == "holds");
}

TEST_CASE("Cancellation in a rare outcome of a long sum breaks no claim", "[check]") {
  const auto judged = [](const std::string& model, const std::string& statement) {
    const Claim claim = model_claim(model, "statement = '" + statement + "'");
    // Too little to go through the outcomes on enclosures.
    return verify({claim}, {.enumeration_limit = 3e8}).claims[0].cells.at(0).finding;
  };
  const auto is_exactly = [](const Finding& finding, Verdict verdict) {
    return finding.verdict == verdict && finding.evidence == Evidence::exact;
  };
  // r is 1/2 + x/6 + …, and its mean is 0.500835.
  const std::string series = "x = (integers(100000) + 1) / 1e7\nr = (exp(x) - 1 - x) / x**2";
  CHECK(judged(series, "always[r >= 0.5]").verdict != Verdict::violated);
  CHECK(judged(series, "P[r < 0.5] <= 0").verdict != Verdict::violated);
  CHECK(is_exactly(judged(series, "E[r] <= 0.5009"), Verdict::holds));
  CHECK(is_exactly(judged(series, "E[r] <= 0.5008"), Verdict::violated));
  // In doubles the one outcome is exactly 0.
  const std::string lost = "big = 1e17 if integers(100000) == 7 else 1\nr = (big + 0.3) - big";
  CHECK(judged(lost, "E[r] >= 0.3 - 1e-8").verdict != Verdict::violated);
  // A tie that the doubles decide is not rounding. In them, 3 · 0.1 is over 0.3.
  const std::string tie = "k = integers(100000) % 4\nr = sqrt(2) * (k * 0.1 > 0.3)";
  CHECK(is_exactly(judged(tie, "abs(E[r] - sqrt(2) / 4) <= 1e-6"), Verdict::holds));
}

TEST_CASE("A quantity that has left a double's range on its way decides nothing", "[check]") {
  for (const std::string model :
       {"k = binomial(1500, 0.5)\ny = log(0.6**k * 0.4**(1500 - k))",
        "y = -log(1 + exp(uniform(800, 900)))",
        "k = binomial(1500, 0.5)\ny = 0.6**k * 0.4**(1500 - k) * 2.0**750 * 2.0**750"}) {
    CHECK_THROWS_WITH(judge_model(model, "statement = 'E[y] <= 0.5'"), contains_text("logarithms"));
  }
  const auto verdict = [](const std::string& model, const std::string& statement) {
    return to_json(judge_model(model, "statement = '" + statement + "'"))["verdict"];
  };
  CHECK(verdict("y = prod(uniform(size=1000))", "P[y > 0] >= 0.5") == "inconclusive");
  CHECK(verdict("y = softmax(1e4 * normal(size=4))[0]", "E[y] <= 0.3") == "holds");
}

TEST_CASE("A whole number that has lost digits decides nothing", "[check]") {
  CHECK_THROWS_WITH(
      judge_model("r = 3**p % p", "statement = 'r <= 3'\nwhole = ['p']\ngrid = { p = 41 }"),
      contains_text("2**53"));
  const ClaimResult lost =
      judge_model("r = 2**53 + n - 2**53", "statement = 'r >= 1'\nwhole = ['n']\ngrid = { n = 1 }");
  CHECK(to_json(lost)["verdict"] != "violated");
}

TEST_CASE("The any_ names take patterns, and results give their numbers", "[check]") {
  const std::string model =
      "p = any_simplex(k)\nq = any_simplex(k)\ns = any_real(0, 2)\n"
      "apart = s * sum(abs(p - q))";
  const std::string lines = "statement = 'apart <= 2 * s'\ngrid = { k = 6 }";
  const Json result = to_json(judge_model(model, lines));
  CHECK(result["verdict"] == "holds");
  CHECK(result["cells"].size() == 8);
  for (const Json& cell : result["cells"]) {
    CHECK(cell["params"]["p"].size() == 6);
    CHECK(cell["params"]["p"] != cell["params"]["q"]);
    CHECK(cell["params"]["s"].is_number());
  }
  const Json set = to_json(judge_model(model, lines, {"k=2", "p=[1, 3]", "q=[0.5,0.5]", "s=1.5"}));
  REQUIRE(set["cells"].size() == 1);
  CHECK(set["cells"][0]["params"]["p"] == Json{0.25, 0.75});
  CHECK(set["cells"][0]["lhs"] == 0.75);
  CHECK_FAILS(judge_model(model, lines, {"p=[1,0]"}), "a list of 6 numbers");
}
