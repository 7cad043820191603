#include <fmt/format.h>

#include "base/text.hpp"
#include "tests/support.hpp"

namespace genbound::test {

TEST_CASE("Every command that takes a table takes it gzipped on standard input", "[cli]") {
  const Scratch folder;
  const auto row = [](const char* pattern) {
    return [pattern](int i) { return fmt::format(fmt::runtime(pattern), i % 5, i % 2); };
  };
  folder.write("t", GENERATE_COPY(lines_of("", 12, row(R"({{"x": {}, "y": {}}})")),
                                  lines_of("| x | y |\n|---|---|", 12, row("| {} | {} |"))));
  const auto run = [&](const std::string& command) {
    return json_of(folder, "gzip < t | genbound " + command);
  };
  CHECK(run("ref - --target y --epochs 2")["data"]["features"] == Json::array({"x"}));
  CHECK(run("correlate - --target y")["measures"]["x"]["n"] == 12);
  CHECK(run("simulate online --data - --target y --trials 2")["params"]["cells"] == 5);
  CHECK(run("verify --samples - --statement 'always[x <= 4]'")["claims"][0]["verdict"] == "holds");
  CHECK(run("retrain monitor - --column y --baseline 0.6")["rows"] == 12);
  CHECK_HAS(shell(folder, "genbound verify online --data - --target y --shard 0/2 --out s < t").err,
            "shards cannot share standard input");
}

TEST_CASE("Samples are judged alike in any units, and none is dropped in silence", "[cli]") {
  const Scratch folder;
  const std::string unit = GENERATE(as<std::string>(), "", "e-13", "e-40");
  folder.write("t", lines_of("x", 400, [&](int row) { return std::to_string(row % 10) + unit; }));
  const auto verdict = [&](const std::string& statement, int code) {
    return json_of(folder,
                   fmt::format("genbound verify --samples t --range x=0,9{} --statement '{}'", unit,
                               replace_all(statement, "#", unit)),
                   code)["claims"][0]["verdict"];
  };
  CHECK(verdict("E[x] <= 2#", 1) == "violated");
  CHECK(verdict("E[x] <= 7#", 0) == "holds");
  CHECK(verdict("P[x > 4#] <= 0.1", 1) == "violated");
  CHECK(verdict("always[x <= 8#]", 1) == "violated");
  CHECK(verdict("always[x / 10 * 3 + x / 10 * 7 == x]", 0) == "holds");

  folder.write("p", "p\n0.5\n1e-20\n\n0.25\n");
  const Output output =
      shell(folder, "genbound verify --samples p --statement 'always[p > 1e-14]'");
  CHECK(output.code == 1);
  CHECK_HAS(output.err, "passed over 1 empty row, from line 4");
}

TEST_CASE("An endless stream is refused, not read", "[cli]") {
  const Output output =
      shell(Scratch(), "genbound retrain monitor /dev/zero --baseline 0.1 --alarm-only");
  CHECK_HAS(output.err, "not a text file");
}

}  // namespace genbound::test
