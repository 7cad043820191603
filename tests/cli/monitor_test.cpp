// `retrain monitor`: the change detector, its baseline and its input.

#include <fmt/format.h>

#include <boost/math/distributions/binomial.hpp>

#include "base/text.hpp"
#include "io/files.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

std::string times(int count, const std::string& rows) {
  std::string text;
  for (int i = 0; i < count; ++i) text += rows;
  return text;
}

/// One error in ten for 5,000 rows, and then only errors.
std::string late_rise(const std::string& right, const std::string& wrong) {
  return times(500, wrong + times(9, right)) + times(100, wrong);
}

const std::string watch_log = "genbound retrain monitor log --baseline 0.1 ";

}  // namespace

TEST_CASE("By default the monitor sees a late change, and draws it", "[cli]") {
  const Scratch folder;
  folder.write("log", "loss\n" + late_rise("0\n", "1\n"));
  const Json result = json_of(folder, watch_log + "--out r");
  CHECK((result["test"] == "change" && result["change_row"] == 5001 && result["alarm_row"] < 5020));
  CHECK(result["recent"][1]["points"].back()["mean"] == 1);
  CHECK_HAS(read_text(folder.path() / "r/figures/change.dat"), "change (): x, y, low, high\n5001 ");
  CHECK_HAS(read_text(folder.path() / "r/figures/recent.svg"), "change");

  const Json by_mean = json_of(folder, watch_log + "--test mean");
  CHECK((by_mean["change_row"].is_null() && by_mean["sequence"] == result["sequence"]));
  CHECK((by_mean["alarm_row"].is_null() || by_mean["alarm_row"] > 5050));
}

TEST_CASE("Each form of a stream gives the same rows, whole or as it arrives", "[cli]") {
  const Scratch folder;
  folder.write("log", "loss\n" + late_rise("0\n", "1\n"));
  const Json expected = json_of(folder, watch_log);
  const auto [text, pipe] = GENERATE(table<std::string, std::string>({
      {late_rise("{\"loss\": 0, \"say\": \"5\\\" nail\"}\n", "{\"loss\": 1}\r\n"), "cat log"},
      {"[\n" + late_rise("{\"loss\": 0},\n", "{\"loss\": 1},\n") + "{\"loss\": 1}]", "cat log"},
      {"| n | loss |\n|---|---|\n" + late_rise("| a | 0 |\n", "| b | 1 |\n"), "cat log"},
      {"loss\n" + late_rise("0\n", "1\n"), "gzip < log"},
      {late_rise("{\"loss\": 0}\n", "{\"loss\": 1}\n"), "gzip < log"},
  }));
  folder.write("log", text);
  for (const char* flag : {"", "--alarm-only"}) {
    INFO(text.substr(0, 30) << pipe << flag);
    const Json result = json_of(
        folder, fmt::format("{} | genbound retrain monitor - --baseline 0.1 {}", pipe, flag));
    CHECK((result["alarm_row"] == expected["alarm_row"] && result["change_row"] == 5001));
  }
}

TEST_CASE("Endless JSON Lines are read until the alarm", "[cli]") {
  const Json result = json_of(Scratch(), R"((yes '{"prediction": 1, "y": 1}' | head -9000;
      yes '{"prediction": 1}' | head -9000; yes '{"prediction": 1, "y": 0}') |
      genbound retrain monitor - --baseline 0.1 --label y --skip-missing --alarm-only)");
  CHECK((result["change_row"] == 18001 && result["skipped_rows"] == 9000));
}

TEST_CASE("A missing loss is an error, or is skipped by a flag and counted", "[cli]") {
  const auto [header, right, wrong, gap, flags] =
      GENERATE(table<std::string, std::string, std::string, std::string, std::string>({
          {"loss\n", "0\n", "1\n", "\"\"\n", ""},
          {"day,loss\n", "1,0\n", "1,1\n", "1,NaN\n", ""},
          {"prediction,y\n", "a,a\n", "a,b\n", "a,\n", "--label y"},
          {"", "{\"loss\": 0}\n", "{\"loss\": 1}\n", "{\"loss\": null}\n", ""},
      }));
  const Scratch folder;
  folder.write("log", header + times(7, gap) + late_rise(right, wrong));
  for (const char* mode : {"", " --alarm-only"}) {
    INFO(header << gap << mode);
    const std::string command = watch_log + flags + mode;
    CHECK_HAS(shell(folder, command).err, "is missing; if its label has not arrived");
    const Json result = json_of(folder, command + " --skip-missing");
    CHECK((result["skipped_rows"] == 7 && result["change_row"] == 5008));
    CHECK((result["sequence"].empty() || result["sequence"].back()["row"] == 5107));
  }
}

TEST_CASE("An empty row is not passed over in silence, even at the end of a piece", "[cli]") {
  const Scratch folder;
  CHECK_HAS(
      shell(folder, R"(printf 'deployed,candidate\n0,1\n,\n1,0\n' | genbound retrain monitor)").err,
      "1 empty row");
  CHECK_HAS(shell(folder, R"((printf 'loss\n0\n1\n\n'; sleep 0.2; echo 0) |
                             genbound retrain monitor --baseline 0.1 --alarm-only)")
                .err,
            "empty row");
}

TEST_CASE("Classes are compared exactly, and columns that name them differently are noticed",
          "[cli]") {
  const Scratch folder;
  const auto run = [&](const std::string& rows, const std::string& flags = "") {
    folder.write("log", "prediction,y\n" + times(20, rows));
    return shell(folder, watch_log + "--label y --json " + flags);
  };
  const auto error_rate = [&](const std::string& rows, const std::string& flags = "") {
    return Json::parse(run(rows, flags).out)["mean"];
  };
  CHECK(error_rate(
            "72057594037927937,72057594037927936\n72057594037927937.0,72057594037927937\n") == 0.5);
  CHECK_HAS(run("7.20576E+16,7.20576E+16\n").err, "may have lost digits");
  for (const char* mode : {"", "--alarm-only"}) {
    const Output output = run("0,no\n1,yes\n", mode);
    CHECK((output.code == 2 && has(output.err, "share no class")));
  }
  CHECK_HAS(run("0,-1\n1,1\n").err, "the class '-1' is in 'y' but never in 'prediction'");
  CHECK_HAS(run("a,1\nb,2\nc,3\nd,4\ne,5\nf,f\n").err, "with 4 more like it makes 100 of the 100");
  CHECK_HAS(run("0,1\n1,2\n2,3\n3,4\n4,0\n").err, "agrees with 'y' in only 0 of 100 rows");
  CHECK(!has(run("0,1\n1,0\n1,1\n").err, "check that"));
  CHECK(error_rate("\u00E9,e\u0301\nTRUE,1.0\n") == 0);
  CHECK_HAS(run("a,A\nA,A\n").err, "add --match-case");
  CHECK(error_rate("a,A\nA,A\n") == 0);
  CHECK(error_rate("a,A\nA,A\n", "--match-case") == 0.5);
  CHECK_HAS(run("a,a\n,a\n", "--skip-missing").err, "column 'prediction': the class is missing");
}

TEST_CASE("A reference gives the baseline, and takes half of the false alarms", "[cli]") {
  const Scratch folder;
  folder.write("held-out", "loss\n" + times(40, "4\n") + times(360, "2\n"));
  folder.write("log", "loss\n" + late_rise("2\n", "4\n"));
  const Json result = json_of(
      folder, "genbound retrain monitor log --reference held-out --min 2 --max 4 --margin 0.1");
  const double baseline = result["reference"]["baseline"];
  CHECK(cdf(boost::math::binomial(400, (baseline - 2) / 2), 40) == Approx(0.05 / 8));
  CHECK(result["limit"].get<double>() == Approx(baseline + 0.1));
  CHECK(result["log_threshold"].get<double>() == Approx(std::log(4 / 0.05)));
  CHECK((result["change_row"] == 5001 && result["delta"] == 0.05));

  folder.write("few", "loss\n2.5\n3\n");
  CHECK_HAS(shell(folder, "genbound retrain monitor log --reference few --min 2 --max 4").err,
            "give a larger reference");
}
