#include <fmt/format.h>

#include "base/text.hpp"
#include "io/files.hpp"
#include "io/json.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;
namespace fs = std::filesystem;

namespace {

std::string one_claim(const std::string& id, const std::string& lines) {
  return fmt::format("format = 1\n[[claim]]\nid = {}\nsimulator = 'sgd'\n{}\n", Json(id).dump(),
                     lines);
}

}  // namespace

TEST_CASE("simulate and verify give the documented JSON, whatever the threads", "[cli]") {
  const Scratch folder;
  const Json simulated = json_of(folder, "genbound simulate sgd --n 8 --signal -1 --trials 1e2");
  CHECK((simulated["params"]["signal"] == -1 && simulated["trials"] == 100 &&
         simulated["elapsed_seconds"] > 0));
  CHECK(simulated["quantities"]["gap"]["se"] > 0);
  CHECK(simulated["quantities"]["L"]["reason"] == "it is infinite");

  const std::string command =
      "genbound verify online.corollary-2 linear.eq-80 sgd.eq-24 --set n=20,40 noise=0.3 "
      "--threads ";
  const Json alone = json_of(folder, command + "1");
  CHECK(alone["claims"] == json_of(folder, command + "2")["claims"]);
  CHECK(alone["claims"] != json_of(folder, command + "2 --seed 2")["claims"]);
  const Json& cell = alone["claims"][0]["cells"][1];
  CHECK((cell["params"]["n"] == 40 && cell["params"]["noise"] == 0.3 && cell["trials"] >= 1024));
  CHECK((cell["lhs_interval"][0] < cell["lhs"] && cell["rhs"] < cell["rhs_interval"][1]));
}

TEST_CASE("Exit codes tell a failed check from bad input and a poor machine", "[cli]") {
  const Scratch folder;
  folder.write("false.toml", one_claim("a", "statement = 'E[excess] <= 0.001'"));
  folder.write(
      "wild.toml",
      one_claim("a", "statement = 'E[gap] <= 1'\ngrid = { eta = 90, steps = 4000, n = 2, d = 2 }"));
  const auto [command, code, message] = GENERATE(table<std::string, int, std::string>({
      {"verify control.false", 0, ""},
      {"verify control.false --set p=0.001", 0, ""},
      {"verify control.true --set p=0.5", 1, ""},
      {"verify --claims false.toml", 1, ""},
      {"verify --claims wild.toml", 2, "the run diverges"},
      {"verfy", 2, "did you mean 'verify'?"},
      {"verify sgd.lemma-a7", 2, "did you mean"},
      {"verify false.toml", 2, "write: --claims false.toml"},
      {"verify control --set q=1", 2, "no selected claim has this key"},
      {"verify control.true --set p=2", 2, "p is '2', but must be a number in [0, 1]"},
      {"verify --alpha 1", 2, "--alpha is '1'"},
      {"verify --data nothing.csv --target y", 2, "cannot read nothing.csv"},
      {"verify --statement 'E[x] < 1'", 2, "--statement needs --samples"},
      {"simulate sdg", 2, "did you mean 'sgd'?"},
      {"simulate sgd --stesp 3", 2, "did you mean '--steps'?"},
      {"simulate sgd --eta nan", 2, "--eta is 'nan'"},
      {"simulate sgd --n 1e9 --d 1e9", 3, "GiB of memory"},
      {"falsify sgd", 2, "falsify takes one claim"},
      {"report .", 2, "cannot read"},
      {"doctor", 0, ""},
  }));
  const Output output = shell(folder, "genbound " + command);
  INFO(command);
  CHECK(output.code == code);
  CHECK_HAS(output.err, message);
}

TEST_CASE("The replay command shows the counterexample again", "[cli][long]") {
  const Scratch folder;
  folder.write("bob's.toml", one_claim("<b>bob's $(touch x)",
                                       "statement = 'E[gap_noi] <= eta * steps * L^2 / (2 * n)'\n"
                                       "grid = { loss = 'huber', n = [16, 64], steps = '4 * n' }\n"
                                       "search = { n = [2, 256], eta = [0.001, 1.0] }"));
  const Json found = json_of(folder, "genbound falsify --claims \"bob's.toml\" --out found", 1);
  REQUIRE(found["found"] == true);
  CHECK(found["params"]["steps"] == 4 * found["params"]["n"].get<int>());
  const Json cell = json_of(folder, found["replay"], 1)["claims"][0]["cells"][0];
  CHECK((cell["verdict"] == "violated" && cell["lhs"] == found["lhs"] &&
         cell["rhs"] == found["rhs"]));
  CHECK_FALSE(fs::exists(folder.path() / "x"));
  CHECK_FALSE(has(read_text(folder.path() / "found/report.html"), "<b>bob"));
}

TEST_CASE("Without gnuplot the results are saved, and can be drawn later", "[cli]") {
  const Scratch folder;
  const Output output = shell(folder, "PATH=${PATH%%:*} genbound verify control.true --out r");
  CHECK(output.code == 0);
  CHECK_HAS(output.err, "apt-get install gnuplot-nox");
  CHECK_HAS(read_text(folder.path() / "r/report.html"), "No figure");
  CHECK(shell(folder, "genbound report r").code == 0);
  CHECK_HAS(read_text(folder.path() / "r/report.html"), "data:image/svg+xml");
  CHECK_HAS(shell(folder, "genbound verify control.false --out r").err, "a different run");
}

TEST_CASE("Real tables give decided cells", "[real][long]") {
  const fs::path files = source_file("../shared/cases/files");
  if (!fs::exists(files)) {
    WARN("SKIPPED: the public tables are not beside this checkout");
    return;
  }
  const auto [id, file, target, rows, verdict] =
      GENERATE(table<std::string, std::string, std::string, int, std::string>(
          {{"online.theorem-1", "penguins.csv", "sex", 333, "violated"},
           {"sgd.theorem-4.4", "winequality-red.csv", "quality", 1599, "holds"}}));
  const Json result =
      json_of(Scratch(), shell_command({"genbound", "verify", id, "--data", (files / file).string(),
                                        "--target", target}));
  CHECK(result["data"]["rows"] == rows);
  CHECK(result["claims"][0]["verdict"] == verdict);
}
