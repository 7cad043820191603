// `ref` and `retrain`.

#include <fmt/format.h>

#include "base/text.hpp"
#include "io/files.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;
namespace fs = std::filesystem;

namespace {

std::string repeated(const std::string& header, const std::string& rows, int times) {
  std::string text = header;
  for (int i = 0; i < times; ++i) text += rows;
  return text;
}

}  // namespace

TEST_CASE("The planner gives the reference values, and leads with the guarantee", "[cli]") {
  const Scratch folder;
  for (const Json& reference :
       Json::parse(read_text(source_file("tests/fixtures/reference-retrain.json")))) {
    const Json answer = json_of(folder, "genbound " + shell_command(reference["args"]));
    for (const auto& item : reference["expect"].items()) {
      INFO(item.key());
      if (item.value().is_number_float()) {
        CHECK(answer.at(item.key()).get<double>() ==
              Approx(item.value().get<double>()).epsilon(1e-9));
      } else {
        CHECK(answer.at(item.key()) == item.value());
      }
    }
  }
  const Output output =
      shell(folder, "genbound retrain plan --n 25000 --epsilon 0.015 --disagreement 0.1 --out r");
  CHECK(output.out.starts_with("Guaranteed: score both frozen models on 14250 fresh samples"));
  CHECK_HAS(read_text(folder.path() / "r/report.html"), "not a guarantee");
  // 14 ln 40/(3·14249) and √(2 ln 40/14250); then, by Hoeffding, √(2 ln 20/44984).
  CHECK_HAS(one_line(output.out), "is above 0.001208 + 0.02275·s");
  CHECK_HAS(one_line(shell(folder, "genbound retrain plan --n 25000 --epsilon 0.02").out),
            "is above 0.01154. That");
}

TEST_CASE("The monitor gives the reference values, from a file or a stream", "[cli]") {
  const Scratch folder;
  const auto [text, flags, alarm, wealth, lower, upper] =
      GENERATE(table<std::string, std::string, int, double, double, double>(
          {{repeated("loss\n", "1\n0\n0\n0\n", 100), "--baseline 0.1", 37, 13.613299, 0.179937,
            0.330528},
           {repeated("Errors, by day\r\n\r\nday;Error\r\n", "1;5,0\r\n2;1\r\n3;1\r\n4;1\r\n", 100),
            "--column error --min 1 --max 5 --baseline 1.3 --margin 0.1", 37, 13.613299, 1.719748,
            2.322112},
           {repeated("deployed,candidate\n", repeated("1,0\n1,0\n1,0\n0,1\n", "1,1\n0,0\n", 3), 50),
            "", 63, 13.184774, 0.117144, 0.306186}}));
  folder.write("s.csv", text);
  for (const char* source : {"s.csv", "- < s.csv"}) {
    const Json result =
        json_of(folder, fmt::format("genbound retrain monitor {} --test mean {}", source, flags));
    CHECK((result["alarm_row"] == alarm && result["decision"] == "retrain"));
    CHECK(result["log_wealth"].get<double>() == Approx(wealth).margin(1e-6));
    CHECK(result["lower"].get<double>() == Approx(lower).margin(3e-6));
    CHECK(result["upper"].get<double>() == Approx(upper).margin(3e-6));
  }
  // A few bytes at a time, and then without end: it must stop by itself at the alarm.
  const Json streamed =
      json_of(folder, fmt::format("(dd if=s.csv bs=3 status=none; yes '') | genbound retrain "
                                  "monitor - --alarm-only --test mean {}",
                                  flags));
  CHECK((streamed["alarm_row"] == alarm && streamed["lower"].is_null()));
}

TEST_CASE("The monitor works the error out from predictions, and reads JSON", "[cli]") {
  // Each has the errors 1, 0, 0, 0 of the first reference case.
  const Scratch folder;
  const auto [header, rows, flags] = GENERATE(table<std::string, std::string, std::string>(
      {{"prediction,y\n", "cat,dog\nCat,cat\n3.0,3\nTrue,1\n", "--label y"},
       {"id,correct\n", "a,False\nb,True\nc,1\nd,true\n", "--correct"},
       {"",
        "{\"loss\": 1, \"say\": \"a,\\\"\\n\"}\n{\"loss\": 0}\n\n{\"loss\": 0.0}\n{\"loss\": "
        "\"0\"}\n",
        ""},
       {"",
        repeated("{\"m\": {\"out\": 2}, \"y\": 1}\n", "{\"m\": {\"out\": \"a\"}, \"y\": \"a\"}\n",
                 3),
        "--label y --column m/out"}}));
  folder.write("log", repeated(header, rows, 100));
  const Json result =
      json_of(folder, "genbound retrain monitor log --baseline 0.1 --test mean " + flags);
  CHECK((result["alarm_row"] == 37 && result["rows"] == 400));
  CHECK(result["log_wealth"].get<double>() == Approx(13.613299).margin(1e-6));
}

TEST_CASE("Bad input to ref and retrain is named", "[cli]") {
  const Scratch folder;
  folder.write("s.csv", "loss\n0\n1.5\n");
  folder.write("gap.csv", "day,loss\n1,0\n2,\n");
  folder.write("scores.csv", "prediction,y\n1,1\n0.7,1\n");
  folder.write("gap.jsonl", "{\"loss\": 0}\n{}\n{\"loss\": 1}\n");
  folder.write("flat.csv", "x,y\n1,3\n2,3\n");
  folder.write("one.csv", "x,y\n1,3\n");
  folder.write("t.csv", "x,y\n1,3\n2,5\n4,4\n");
  const auto [command, message] = GENERATE(table<std::string, std::string>({
      {"genbound retrain monitor s.csv --baseline 0.1",
       "s.csv, line 3, column 'loss': 1.5 is outside [0, 1]"},
      {"(echo loss; yes 0 | head -99999; echo x) | genbound retrain monitor --alarm-only "
       "--baseline 0.1",
       "line 100001, column 'loss': 'x'"},
      {"genbound retrain monitor gap.csv --baseline 0.1",
       "line 3, column 'loss': the loss is missing"},
      {"genbound retrain monitor gap.jsonl --baseline 0.1",
       "record 2, column 'loss': the loss is missing"},
      {"genbound retrain monitor gap.jsonl --baseline 0.1 --alarm-only",
       "record 2, column 'loss': the loss is missing"},
      {"echo 'deployed,candidate\n1,' | genbound retrain monitor --skip-missing",
       "column 'candidate': the loss is missing, but the other model's is not"},
      {"echo 'day,loss\n1,' | genbound retrain monitor --baseline 0.1 --skip-missing",
       "every row's loss or label is missing"},
      {"genbound retrain monitor scores.csv --baseline 0.1", "with --label"},
      {"genbound retrain monitor scores.csv --baseline 0.1 --label y",
       "line 3, column 'prediction': 0.7 is a score"},
      {"genbound retrain monitor s.csv", "with --baseline"},
      {"genbound retrain monitor s.csv --baseline 0", "strictly between"},
      {"genbound retrain monitor - --alarm-only < /dev/null", "empty"},
      {"genbound retrain plan --n 10", "needs --epsilon"},
      {"genbound retrain plan --n 10 --epsilon 0.2 --disagreement 0.1", "at most"},
      {"genbound ref flat.csv --target y", "is constant"},
      {"genbound ref one.csv --target y", "a single row"},
      {"genbound ref t.csv --target y --lr 50", "training diverges"},
      {"genbound ref t.csv --target y --model logistc", "did you mean 'logistic'?"},
      {"genbound ref t.csv --target y --holdout 0.1", "too few"},
      {"genbound ref --signal s.csv", "--signal needs --noise"},
  }));
  const Output output = shell(folder, command);
  CHECK(output.code == 2);
  CHECK_HAS(output.err, message);
}

TEST_CASE("ref says what it read, and draws it", "[cli]") {
  const Scratch folder;
  folder.write("a.csv", "step,loss\n0,4\n9,1\n");
  folder.write("b.csv", "step,loss\n0,4\n9,2\n");
  const Json logs = json_of(folder, "genbound ref --signal a.csv --noise b.csv b.csv --out logs");
  CHECK((logs["ref"] == 0.5 && logs["logs"].size() == 3 && logs["logs"][0]["column"] == "loss" &&
         logs["step"] == 9));
  CHECK_HAS(read_text(folder.path() / "logs/figures/fitting.svg"), "random labels");

  std::string csv = "id,x,y\n";
  for (int row = 0; row < 50; ++row)
    csv += fmt::format("{},{},{}\n", row, row % 7, row % 7 + row % 2);
  folder.write("t.csv", csv);
  const Json table = json_of(folder,
                             "genbound ref t.csv --target y --model linear,mlp:4,4 --lr 0.1,0.001 "
                             "--epochs 20 --holdout 0.2");
  CHECK((table["rows"] == 50 && table["data"]["features"].size() == 1 &&
         table["candidates"].size() == 4));
  CHECK((table["ref"] == table["candidates"][0]["ref"] && table["ref"] < 0.2 &&
         table["ranking"]["ref_kendall"] > 0));
}

TEST_CASE("On real tables REF rises as labels are corrupted, and a real log is read", "[real]") {
  const fs::path files = source_file("../shared/cases/files");
  if (!fs::exists(files)) {
    WARN("SKIPPED: the public files are not beside this checkout");
    return;
  }
  const Scratch folder;
  for (const auto& [file, target] :
       {std::pair{"penguins.csv", "sex"}, std::pair{"winequality-red.csv", "quality"}}) {
    double previous = 0;
    for (const char* noise : {"0", "0.3", "0.6"}) {
      const double ref =
          json_of(folder, shell_command({"genbound", "ref", (files / file).string(), "--target",
                                         target, "--label-noise", noise}))["ref"];
      CHECK(ref > previous);
      previous = ref;
    }
  }
  const std::string state = (files / "hf_trainer_state.json").string();
  const Json result =
      json_of(folder, shell_command({"genbound", "ref", "--signal", state, "--noise", state}));
  CHECK((result["ref"].is_null() && result["ref_no_init"] == 1 && result["step"] == 12030 &&
         result["logs"][0]["column"] == "loss"));
}
