// What users stored with a release must open in every later one. Add a folder of fixtures with each
// new format, and change none that is there.

#include <fmt/format.h>

#include "io/files.hpp"
#include "io/result_folder.hpp"
#include "io/table/table.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;
namespace fs = std::filesystem;

namespace {

const fs::path release_1_0 = source_file("tests/fixtures/release-1.0");

struct Stored : Scratch {
  Stored() { fs::copy(release_1_0, path(), fs::copy_options::recursive); }
};

const std::string stored_sweep =
    "genbound deep sweep sweep.toml --data images --device cpu --out sweep";
const std::string stored_training =
    "genbound deep train --dataset fashion-mnist --data images --model mlp:2 --lr 0.01 --augment "
    "off --precision fp32 --noise-repeats 0 --device cpu --epochs 300 --out unfinished";

/// Release 1.0 gave a sweep intervals from three points, and its own words for a missing score.
bool is_rescored(const Table& table, const std::string& column) {
  return table.source().ends_with("correlations.csv") &&
         (column.ends_with("_low") || column.ends_with("_high") ||
          column.ends_with("_undefined_resamples") || column.ends_with("_reason"));
}

/// A table may gain columns, and a number's last digits depend on the compiler.
void check_has_all_of(const Table& now, const Table& then) {
  REQUIRE(now.rows() == then.rows());
  for (std::size_t column = 0; column < then.names().size(); ++column) {
    if (is_rescored(then, then.names()[column])) {
      CHECK(now.find(then.names()[column]).has_value());
      continue;
    }
    for (std::size_t row = 0; row < then.rows(); ++row) {
      const std::string_view cell = now.cell(row, now.column(then.names()[column]));
      const auto number = parse_number(then.cell(row, column));
      INFO(then.place(row, column));
      CHECK((number ? parse_number(cell).value_or(undefined) == Approx(*number).margin(1e-9)
                    : cell == then.cell(row, column)));
    }
  }
}

}  // namespace

TEST_CASE("Each kind of result of release 1.0 gives its tables and report", "[cli]") {
  const Stored folder;
  for (const char* kind : {"correlate", "falsify", "measure", "monitor", "online", "plan", "ref",
                           "simulate", "sweep", "train", "verify"}) {
    INFO(kind);
    CHECK(shell(folder, fmt::format("rm {0}/*.csv && genbound report {0}", kind)).code == 0);
    CHECK_HAS(read_text(folder.path() / kind / "report.html"), "genbound 1.0.0");
    for (const auto& entry : fs::directory_iterator(release_1_0 / kind)) {
      if (entry.path().extension() != ".csv") continue;
      check_has_all_of(Table::read(folder.path() / kind / entry.path().filename()),
                       Table::read(entry.path()));
    }
  }
}

TEST_CASE("Claims, sweeps, checkpoints and models of release 1.0 go on working", "[cli]") {
  const Stored folder;
  CHECK(json_of(folder, "genbound verify --claims claims.toml")["claims"][0]["verdict"] == "holds");

  const Json grown = json_of(folder, stored_sweep + " --lr 0.1,0.03,0.01,0.003");
  CHECK((grown["done"] == 4 && grown["trained_now"] == 2));
  CHECK(json_of(folder,
                "genbound deep sweep online.toml --data images --device cpu --out "
                "online")["trained_now"] == 0);

  const Json trained = read_result(release_1_0 / "train");
  const Json resumed = json_of(folder, stored_training);
  CHECK(get_number(resumed, "train_loss") ==
        Approx(get_number(trained, "train_loss")).epsilon(0.02));
  const Json measured = json_of(folder,
                                "genbound deep measure train/model.safetensors --dataset "
                                "fashion-mnist --data images --device cpu");
  CHECK(get_number(measured, "test_loss") == Approx(get_number(trained, "test_loss")));
}

TEST_CASE("A file of a newer format is refused, and left as it is", "[cli]") {
  const auto [files, command] = GENERATE(table<std::string, std::string>({
      {"claims.toml", "genbound verify --claims claims.toml"},
      {"sweep.toml", stored_sweep},
      {"sweep/experiment.json", stored_sweep},
      {"sweep/trainings/*", stored_sweep},
      {"sweep/result.json", "genbound report sweep"},
      {"plan/result.json", "genbound report plan"},
      {"plan/result.json", "genbound retrain plan --n 25000 --epsilon 0.015 --out plan"},
      {"unfinished/checkpoints/*", stored_training},
  }));
  INFO(files << ' ' << command);
  const Stored folder;
  const std::string checksums = fmt::format("cksum {}", files);
  const std::string before =
      shell(folder, fmt::format(R"(LC_ALL=C sed -Ei 's/(format[\\": =]+)1/\19/' {} && {})", files,
                                checksums))
          .out;
  const Output output = shell(folder, command);
  CHECK(output.code == 2);
  CHECK((has(output.err, "format 9") && has(output.err, "a newer genbound")));
  CHECK(shell(folder, checksums).out == before);
}
