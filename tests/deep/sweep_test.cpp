#include <fmt/format.h>

#include "base/text.hpp"
#include "deep/sweep/folder.hpp"
#include "io/files.hpp"
#include "io/result_folder.hpp"
#include "tests/deep/support.hpp"
#include "tests/support.hpp"

namespace genbound::test {
namespace {

namespace fs = std::filesystem;

/// Eight runs. The two lengths share their trainings, and the two label noises their noise runs.
constexpr std::string_view eight_runs = R"(format = 1
[train]
model = "mlp:8"
batch = 16
lr = 0.01
dropout = 0.1
schedule = "constant"
augment = true
[grid]
seed = [1, 2]
epochs = [2, 6]
label-noise = [0, 0.2]
)";

constexpr const char* tiny_online =
    "genbound deep online --data data --device cpu --model mlp:8 --batch 8 --lr 0.001";

/// A folder with a tiny CIFAR-10 and those runs.
struct SweepBench : Scratch {
  SweepBench() {
    write_cifar10(path() / "data", synthetic_images(64, 40));
    write("e.toml", eight_runs);
  }

  static std::string sweep(const std::string& more) {
    return fmt::format("genbound deep sweep e.toml --data data --device cpu {}", more);
  }

  Output run(const std::string& command) const {
    Output output = shell(*this, command);
    INFO(command << '\n' << output.err);
    REQUIRE(output.code == 0);
    return output;
  }

  /// A table without its timings.
  std::string table(const std::string& folder, const std::string& name = "runs.csv") const {
    const std::vector<std::string> lines = split(read_text(path() / folder / name), '\n');
    const std::vector<std::string> names = split(lines.at(0), ',');
    std::string kept;
    for (const std::string& line : lines) {
      for (std::size_t c = 0; const std::string& cell : split(line, ',')) {
        if (!names.at(c++).ends_with("_per_second")) kept.append(cell).append(",");
      }
      kept += '\n';
    }
    return kept;
  }
};

const std::string& plain_table() {
  static const std::string table = [] {
    const SweepBench bench;
    bench.run(SweepBench::sweep("--out plain"));
    return bench.table("plain");
  }();
  return table;
}

/// Kills the command as soon as a checkpoint is there.
std::string killed(const std::string& command, const std::string& pattern) {
  return fmt::format(
      "GENBOUND_CHECKPOINT_SECONDS=0 {} & "
      "until ls {} 2>/dev/null | grep -qv partial || ! kill -0 $!; do sleep 0.005; done; "
      "kill -9 $!; wait $!",
      command, pattern);
}

deep::Experiment experiment_of(const std::string& text) {
  const Scratch folder;
  return deep::read_experiment(folder.write("e.toml", text));
}

/// Compares each measure of a result of `correlate` with its line in a sweep's, and counts them.
int check_same_scores(const Json& sweep, const Json& correlated) {
  int compared = 0;
  for (const Json& line : sweep.at("correlations")) {
    const std::string measure = line.at("measure");
    if (line.at("subset") != "all" || line.at("target") != correlated.at("target") ||
        !correlated.at("measures").contains(measure)) {
      continue;
    }
    for (const auto& field : correlated["measures"][measure].items()) {
      if (field.key() == "partial_n" || field.key().ends_with("_reason")) continue;
      // These depend on how many measures are tried, and on which columns are settings.
      if (std::set<std::string>{"advantage_joint_interval", "verdict", "reversals"}.contains(
              field.key()))
        continue;
      CAPTURE(measure, field.key());
      CHECK(line.at(field.key()) == field.value());
    }
    ++compared;
  }
  return compared;
}

}  // namespace

TEST_CASE("an experiment file's faults are placed", "[deep][sweep]") {
  CHECK_FAILS(experiment_of("[train]\nepoch = 3"),
              "line 2, column 1: unknown key 'epoch'; did you mean 'epochs'?");
  CHECK_FAILS(experiment_of("[grid]\nbatch = [8, 0.5]"), "line 2, column 13: batch is '0.5'");
  CHECK_FAILS(experiment_of("[grid]\nbatch = []"), "needs at least one value");
  CHECK_FAILS(experiment_of("[train]\nlr = [1, 2]"), "belongs under [grid]");
  CHECK_FAILS(experiment_of("[grid]\nlr = [1]\n[vary]\nlr = [2]"),
              "line 4, column 1: lr is under both");
  CHECK_FAILS(experiment_of("[train]\nparts = 4"), "unknown key 'parts'");
  CHECK_FAILS(experiment_of("format = 2\nnew = 1"), "needs a newer genbound");
  CHECK_FAILS(experiment_of(""), "no settings");
}

TEST_CASE("a design lists each configuration once, and overrides reach all of it",
          "[deep][sweep]") {
  deep::Experiment experiment = experiment_of(
      "[train]\nbatch = 8\nlr = 0.1\naugment = false\ninit = 'w/a.safetensors'\n"
      "[grid]\nseed = [1, 2]\n[vary]\nbatch = [8, 16, 16]\nlr = [0.2, 0.1]");
  deep::Design design = deep::design_of(experiment);
  REQUIRE(design.configurations.size() == 6);
  CHECK(design.groups.at(0).members == std::vector<std::size_t>{0, 1, 2, 3});
  CHECK(design.groups.at(1).members == std::vector<std::size_t>{0, 1, 4, 5});
  CHECK(design.configurations[5].number("batch") == 8);
  CHECK(design.configurations[5].choice("augment") == "off");
  CHECK(fs::path(design.configurations[5].choice("init")).is_absolute());

  experiment.override_with("batch", "4");
  experiment.override_with("model", "mlp:8,8,resnet8");
  design = deep::design_of(experiment);
  REQUIRE(design.configurations.size() == 8);
  CHECK(design.configurations[0].choice("model") == "mlp:8,8");
  CHECK(design.configurations[7].number("batch") == 4);
}

TEST_CASE("a dry run counts the papers' experiments without their data", "[deep][sweep]") {
  const Scratch folder;
  const Json counts = json_of(
      folder,
      shell_command({"genbound", "deep", "sweep", source_file("experiments/figure1-cifar10.toml"),
                     "--dry-run", "--device", "cpu"}));
  CHECK(counts["configurations"] == 108);
  CHECK(counts["trainings"] == 108 * 6);
  CHECK(counts["estimated_seconds"] > 0);
  CHECK_FALSE(fs::exists(folder.path() / "results"));

  const auto trainings = [](const std::string& name) {
    deep::Plan plan = deep::plan_of(deep::read_experiment(source_file("experiments") / name), {});
    for (auto& [dataset, facts] : plan.data) facts = deep::official_facts(dataset).value();
    return static_cast<int>(deep::jobs_of(plan).size());
  };
  CHECK(trainings("table1.toml") == 10 * 3 * 4);
  // Of 17 listed, the base comes twice; the four label noises take the base's noise runs.
  CHECK(trainings("table2.toml") == 16 + 12 * 3);
  CHECK(trainings("table3.toml") == 36 * 6);
  CHECK(trainings("table7.toml") == 36 * 6);
  CHECK(trainings("online.toml") == 2 * 4 * 3);
}

TEST_CASE("every shipped experiment runs with its sizes overridden", "[deep][sweep][long]") {
  const SweepBench bench;
  std::size_t files = 0;
  for (const auto& entry : fs::recursive_directory_iterator(source_file("experiments"))) {
    if (entry.path().extension() != ".toml") continue;
    INFO(entry.path());
    const deep::Experiment experiment = deep::read_experiment(entry.path());
    std::string sizes = "--dataset cifar10 --model mlp:4 --train-size 32";
    sizes += experiment.group_by == "epochs" ? " --epochs 1,2" : " --epochs 1";
    sizes += experiment.online ? " --test-size 8 --seed 3" : " --noise-repeats 1";
    if (experiment.group_by == "noise-epochs") sizes += " --noise-epochs 1,2";
    const Json result =
        json_of(bench, fmt::format("genbound deep sweep {} --data data --device cpu --out r{} {}",
                                   shell_command({entry.path()}), files, sizes));
    CHECK(result["done"] == result["configurations"]);
    CHECK(result["done"] >= 6);
    CHECK_HAS(read_text(bench.path() / fmt::format("r{}/report.html", files++)), "train-size=32");
    // A misspelt name among the paper's figures would silently go unshown.
    for (const Json& row : result["paper"]["rows"]) {
      for (const auto& item : row.items()) {
        const bool known = result["runs"][0].contains(item.key()) || item.key() == "group" ||
                           item.key() == "mean_train_loss" || item.key() == "test_accuracy_sd";
        CHECK(known);
      }
    }
  }
  CHECK(files >= 14);
}

TEST_CASE("shared trainings give the numbers of deep train, and a grown grid reuses them",
          "[deep][sweep]") {
  const SweepBench bench;
  const Json result = json_of(bench, SweepBench::sweep("--out r"));
  CHECK(result["trained_now"] == 6);
  REQUIRE(result["runs"].size() == 8);
  const Json& run = result["runs"][3];
  const Json alone =
      json_of(bench,
              "genbound deep train --data data --device cpu --model mlp:8 --batch 16 --lr 0.01 "
              "--dropout 0.1 --schedule constant --epochs 2 --label-noise 0.2 --seed 2 --out t");
  for (const char* field :
       {"initial_loss", "train_loss", "test_accuracy", "noise_loss", "ref", "ref_batch_init"}) {
    CHECK(run.at(field).is_number());
    CHECK(run[field] == alone.at(field));
  }

  CHECK(json_of(bench, SweepBench::sweep("--out r"))["trained_now"] == 0);
  CHECK(json_of(bench, SweepBench::sweep("--out r --set seed=1,2,3"))["trained_now"] == 3);
  const std::string grown = bench.table("r");
  CHECK_HAS(shell(bench, SweepBench::sweep("--out r --lr 0.02")).err,
            "a different experiment, with lr=0.01");
  CHECK_HAS(shell(bench, SweepBench::sweep("--out t")).err, "results of a different run");
  write_cifar10(bench.path() / "data", synthetic_images(64, 30));
  CHECK_HAS(shell(bench, SweepBench::sweep("--out r --set seed=1,2,3")).err, "other data");
  CHECK(bench.table("r") == grown);
}

TEST_CASE("a sweep's correlations are those of its configurations' means", "[deep][sweep]") {
  const SweepBench bench;
  const Json result = json_of(bench, SweepBench::sweep("--out r"));
  double x = 0, y = 0, xx = 0, yy = 0, xy = 0;
  for (std::size_t r = 0; r < 8; r += 2) {
    const auto mean = [&](const char* field) {
      return (get_number(result["runs"][r], field) + get_number(result["runs"][r + 1], field)) / 2;
    };
    x += mean("ref");
    y += mean("test_accuracy");
    xx += mean("ref") * mean("ref");
    yy += mean("test_accuracy") * mean("test_accuracy");
    xy += mean("ref") * mean("test_accuracy");
  }
  const Json& first = result["correlations"][0];
  CHECK(first["measure"] == "ref");
  CHECK(first["n"] == 4);
  CHECK(std::abs(get_number(first, "pearson") -
                 (4 * xy - x * y) / std::sqrt((4 * xx - x * x) * (4 * yy - y * y))) < 1e-9);

  std::size_t accurate = 0;
  for (const Json& run : result["runs"]) accurate += run["test_accuracy"] >= 0.4 ? 1 : 0;
  CHECK(accurate < 8);
  for (const Json& row : result["correlations"])
    CHECK(row["runs"] == (row["subset"] == "all" ? 8 : accurate));
}

TEST_CASE("correlate on a sweep's table gives the sweep's numbers", "[deep][sweep]") {
  const SweepBench bench;
  // Enough configurations for every interval; too few for the partial's; and too few for any.
  const auto [rates, intervals] =
      GENERATE(table<std::string, int>({{"0.003,0.01,0.03 --epochs 1,2,6", 4},
                                        {"0.003,0.01 --epochs 2,6", 3},
                                        {"0.01 --epochs 1,2,6", 0}}));
  const Json sweep = json_of(
      bench,
      SweepBench::sweep("--out r --set seed=1 --label-noise 0 --measures all --lr " + rates));
  for (int i = 0; const char* score : {"pearson", "spearman", "kendall", "partial"}) {
    const Json& ends = sweep["correlations"][0].at(fmt::format("{}_interval", score));
    CHECK(ends[0].is_number() == (i++ < intervals));
  }
  for (const char* target : {"test_accuracy", "accuracy_gap"}) {
    const Json table = json_of(
        bench, fmt::format("genbound correlate r/runs.csv --target {0} --control train_loss "
                           "--measures ref,train_loss,ref_no_noise,l2_norm,steps_1 --out {0}",
                           target));
    CHECK(check_same_scores(sweep, table) == 5);
  }
}

TEST_CASE("with several seeds, a sweep's numbers are correlate's on the means", "[deep][sweep]") {
  const SweepBench bench;
  const Json sweep = json_of(bench, SweepBench::sweep("--out r --lr 0.003,0.01"));
  const Json& runs = sweep["runs"];
  REQUIRE(runs.size() == 16);
  bench.write("means.csv", lines_of("ref,train_loss,test_accuracy", 8, [&](std::size_t c) {
                const auto mean = [&](const char* field) {
                  return (get_number(runs[2 * c], field) + get_number(runs[2 * c + 1], field)) / 2;
                };
                return fmt::format("{},{},{}", mean("ref"), mean("train_loss"),
                                   mean("test_accuracy"));
              }));
  const Json table =
      json_of(bench, "genbound correlate means.csv --target test_accuracy --control train_loss");
  CHECK(sweep["correlations"][0]["partial_interval"][0].is_number());
  CHECK(check_same_scores(sweep, table) == 2);

  const std::string averaged =
      "genbound correlate r/runs.csv --target test_accuracy --measures ref --average-seeds "
      "--axes lr,epochs,label-noise --control train_loss";
  const Json& ref = sweep["correlations"][0];
  const Json given_loss = json_of(bench, averaged)["measures"]["ref"];
  for (const char* field : {"n", "runs", "pearson_interval", "rank_partial", "advantage_interval"})
    CHECK(given_loss.at(field) == ref.at(field));
  const Json given_all = json_of(bench, averaged + ",lr,epochs,label-noise")["measures"]["ref"];
  CHECK(get_number(given_all, "rank_partial") ==
        Approx(get_number(ref, "rank_partial_given_settings")));
  const std::string page = read_text(bench.path() / "r/report.html");
  CHECK(page.find("On 8 configurations, test accuracy is ranked best by") < page.find("<table"));
}

TEST_CASE("the medium run's table follows from its trainings", "[deep][sweep][long]") {
  const SweepBench bench;
  fs::copy(source_file("experiments/runs/medium"), bench.path(), fs::copy_options::recursive);
  bench.run("genbound report figure1-cifar10");
  CHECK(bench.table("figure1-cifar10") == bench.table(".", "figure1-cifar10.csv"));
}

TEST_CASE("a killed sweep goes on to the same table", "[deep][sweep]") {
  const SweepBench bench;
  const std::string longer = "--epochs 2,30 --threads 1 --out";
  bench.run(SweepBench::sweep(longer + " plain"));
  CHECK(shell(bench, killed(SweepBench::sweep(longer + " r"), "r/running/*.checkpoint")).code ==
        137);
  CHECK_FALSE(fs::exists(bench.path() / "r/runs.csv"));
  bench.run(SweepBench::sweep(longer + " r"));
  CHECK(bench.table("r") == bench.table("plain"));
  CHECK(shell(bench, "ls r/running").out == "folder.lock\n");
}

TEST_CASE("shards under mpirun give the same table", "[deep][sweep]") {
  const SweepBench bench;
  const Output output = bench.run(fmt::format("mpirun --allow-run-as-root --oversubscribe -n 2 {}",
                                              SweepBench::sweep("--out r")));
  CHECK_HAS(output.err, "shard 0/2, from mpirun: 3 of 6");
  CHECK_HAS(output.err, "shard 1/2, from mpirun: 3 of 6");
  CHECK(bench.table("r") == plain_table());
}

TEST_CASE("a Slurm array's folders, copied together, give the same table", "[deep][sweep]") {
  const SweepBench bench;
  for (const int id : {1, 2}) {
    const Output output =
        bench.run(fmt::format("SLURM_ARRAY_TASK_ID={} SLURM_ARRAY_TASK_MIN=1 "
                              "SLURM_ARRAY_TASK_MAX=2 SLURM_ARRAY_TASK_COUNT=2 {}",
                              id, SweepBench::sweep(fmt::format("--out all/{}", id))));
    CHECK_HAS(output.err, "missing: ");
  }
  bench.run(
      "rm -r data && cp -r all/1 one && cp -r all/2/. one && genbound report one && genbound "
      "report all");
  CHECK(bench.table("one") == plain_table());
  CHECK(bench.table("all") == plain_table());
  bench.run("rm -r one/trainings && genbound report one");
  CHECK(bench.table("one") == plain_table());
}

TEST_CASE("two processes on one folder train nothing twice and lose nothing", "[deep][sweep]") {
  const SweepBench bench;
  bench.run(
      fmt::format("{0} >a.json & {0} >b.json && wait $!", SweepBench::sweep("--out r --json")));
  const auto trained = [&](const char* name) {
    return Json::parse(read_text(bench.path() / name))["trained_now"].get<int>();
  };
  CHECK(trained("a.json") + trained("b.json") == 6);
  CHECK(bench.table("r") == plain_table());

  const deep::SweepFolder folder(bench.path() / "r");
  const deep::Job job = deep::jobs_of(folder.plan().value()).at(0);
  fs::remove(bench.path() / "r/trainings" / (job.name() + ".json"));
  const FileLock held(folder.scratch(job).concat(".lock"), FileLock::IfTaken::wait);
  CHECK_HAS(bench.run(SweepBench::sweep("--out r")).err, "another process has 1 training in hand");
}

TEST_CASE("a full disk stops a sweep and loses nothing", "[deep][sweep]") {
  const SweepBench bench;
  bench.run(SweepBench::sweep("--out r --shard 0/2"));
  // Room for the plan, but not for a checkpoint.
  const Output full = shell(bench, fmt::format("ulimit -f 64; {}", SweepBench::sweep("--out r")));
  CHECK(full.code == 3);
  CHECK_HAS(full.err, "What has finished is kept");
  CHECK(json_of(bench, SweepBench::sweep("--out r"))["trained_now"] == 3);
  CHECK(bench.table("r") == plain_table());
}

TEST_CASE("diverged and failed runs are recorded, and the failed tried again", "[deep][sweep]") {
  const SweepBench bench;
  bench.run("genbound deep train --data data --device cpu --model mlp:8 --epochs 1 --out w");
  bench.write("e.toml",
              "title = '<b>'\n[train]\nepochs = 3\nbatch = 8\ninit = 'w/model.safetensors'\n"
              "[grid]\nmodel = ['mlp:8', 'mlp:4']\nlr = [0.01, 1e30]");
  const Json result = json_of(bench, SweepBench::sweep("--out r"));
  for (std::size_t r = 0; const char* status : {"done", "diverged", "failed", "failed"})
    CHECK(result["runs"][r++]["status"] == status);
  CHECK_HAS(result["runs"][2]["failure"].get<std::string>(), "model.safetensors");
  CHECK_HAS(read_text(bench.path() / "r/report.html"), "<h1>&lt;b&gt;</h1>");
  CHECK_HAS(bench.run(SweepBench::sweep("--out r")).err, "model=mlp:4, lr=0.01 failed");
  CHECK(shell(bench, SweepBench::sweep("--out none --model mlp:4")).code == 2);
}

TEST_CASE("online training shares its first part, and records G at each step", "[deep][sweep]") {
  const SweepBench bench;
  const Json both = json_of(
      bench, fmt::format("{} --epochs 3 --label-noise 0.4 --parts 2,3 --out both", tiny_online));
  CHECK(both["trained_now"] == 1);
  const Json alone = json_of(
      bench,
      fmt::format("{} --epochs 3 --label-noise 0.4 --micro-batch 10 --out alone", tiny_online));
  const Json& steps = both["runs"][1]["steps"];
  CHECK(steps == alone["runs"][0]["steps"]);
  CHECK(steps[0] == both["runs"][0]["steps"][0]);
  REQUIRE(steps.size() == 4);
  for (std::size_t t = 1; t < 4; ++t) {
    const auto change = [&](const char* field) {
      return std::abs(get_number(steps[t], field) - get_number(steps[t - 1], field));
    };
    const double n = 22.0 + 10.0 * static_cast<double>(t);
    CHECK(steps[t]["images"] == n + 10);
    CHECK(steps[t]["g_zero_one"] == change("noisy_test_accuracy") - change("train_accuracy"));
    CHECK(steps[t]["g_loss"] == change("noisy_test_loss") - change("train_loss"));
    CHECK(steps[t]["noisy_test_loss"] != steps[t]["test_loss"]);
    CHECK(std::abs(get_number(steps[t], "bound") -
                   std::sqrt(std::log(40) / 2) * (1 / std::sqrt(n) + 1 / std::sqrt(n + 10))) <
          1e-12);
  }
  CHECK_HAS(shell(bench, fmt::format("{} --parts 33", tiny_online)).err, "do not fill 33 parts");
}

TEST_CASE("a killed online training goes on to the same steps", "[deep][sweep]") {
  const SweepBench bench;
  const std::string command = fmt::format("{} --epochs 20 --parts 2,4 --out", tiny_online);
  bench.run(command + " plain");
  CHECK(shell(bench, killed(command + " r", "r/running/*.checkpoint.8")).code == 137);
  bench.run(command + " r");
  CHECK(bench.table("r", "steps.csv") == bench.table("plain", "steps.csv"));
  CHECK(read_result(bench.path() / "r")["runs"][0]["test_accuracy"] > 0.3);
}

TEST_CASE("a sweep overwrites neither a user's table nor runs whose trainings are gone",
          "[deep][sweep]") {
  const SweepBench bench;
  bench.run("mkdir mine; echo a,b > mine/runs.csv");
  CHECK_HAS(shell(bench, SweepBench::sweep("--out mine")).err, "would be overwritten");
  CHECK(read_text(bench.path() / "mine/runs.csv") == "a,b\n");

  bench.run(SweepBench::sweep("--out r"));
  bench.run("rm \"$(ls r/trainings/* | head -n 1)\"; genbound report r");
  CHECK(bench.table("r") == plain_table());
}

TEST_CASE("the paper's rows go to the groups of their names", "[deep][sweep]") {
  const SweepBench bench;
  bench.write("e.toml", R"(format = 1
group-by = "epochs"
train = { model = "mlp:4", lr = 0.01 }
grid = { epochs = [2, 1] }
paper = { rows = [{ group = "epochs=1", ref = 0.1 }, { group = "epochs=2", ref = 0.2 }] }
)");
  const Json result = json_of(bench, SweepBench::sweep("--out r"));
  int paired = 0;
  for (const Json& row : result["correlations"]) {
    if (!row.value("paper_pearson", Json()).is_number()) continue;
    CHECK(row["paper_pearson"] == (row["group"] == "epochs=1" ? 0.1 : 0.2));
    ++paired;
  }
  CHECK(paired >= 2);
}

TEST_CASE("--parts gives that many micro-batches, whatever the file says", "[deep][sweep]") {
  const SweepBench bench;
  bench.write("o.toml", "format = 1\nkind = 'online'\n[train]\nmicro-batch = 10\n");
  // The last 30 images would fill 10 micro-batches of 3.
  const Json result = json_of(
      bench, fmt::format("{} o.toml --epochs 1 --train-size 60 --parts 2,8 --out r", tiny_online));
  REQUIRE(result["runs"].size() == 2);
  CHECK(result["runs"][1]["status"] == "done");
  CHECK(result["runs"][1]["parts"] == 8);
  CHECK(result["runs"][1]["steps"].back()["images"] == 30 + 8 * 3);
}

}  // namespace genbound::test
