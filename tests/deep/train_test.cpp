// `deep train` and `deep measure`, as a user runs them.

#include <fmt/format.h>

#include "base/progress.hpp"
#include "base/text.hpp"
#include "deep/weights.hpp"
#include "io/files.hpp"
#include "tests/deep/support.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;
namespace fs = std::filesystem;

namespace {

/// Threads that spin while they wait make these tiny trainings crawl on a busy machine.
const std::string program = "OMP_WAIT_POLICY=passive genbound deep ";
const std::string on_data = " --dataset cifar10 --data data --device cpu ";
const std::string train = program + "train" + on_data;

struct WithImages : Scratch {
  explicit WithImages(std::size_t count) {
    write_cifar10(path() / "data", synthetic_images(count, 20));
  }
  std::string read(const std::string& name) const { return read_bytes(path() / name); }
};

Json without_timings(Json result) {
  result.erase("elapsed_seconds");
  result.erase("images_per_second");
  return result;
}

void check_same_run(const WithImages& folder, const std::string& a, const std::string& b) {
  CHECK((folder.read(a + "/model.safetensors") == folder.read(b + "/model.safetensors")));
  CHECK(without_timings(Json::parse(folder.read(a + "/result.json"))) ==
        without_timings(Json::parse(folder.read(b + "/result.json"))));
}

void check_refused(const Scratch& folder, const std::string& command, const std::string& part) {
  const Output output = shell(folder, command);
  CHECK(output.code == 2);
  CHECK_HAS(output.err, part);
}

}  // namespace

TEST_CASE("Killed at any moment and run again, a training ends with the same bytes",
          "[deep][long]") {
  const WithImages folder(40);
  const std::string command = fmt::format(
      "GENBOUND_CHECKPOINT_SECONDS=0 {} --model resnet8 --width 0.5 --epochs 12 --batch 16 "
      "--dropout 0.2 "
      "--label-noise 0.1 --noise-repeats 2 --noise-epochs 4 --measures all --lr 0.01 {} --out",
      train, GENERATE("--optimizer sgd", "--optimizer adam --precision fp32"));
  const Stopwatch clock;
  json_of(folder, command + " whole");
  const double seconds = clock.seconds();

  // Once as soon as there is a checkpoint, so that there surely is a resume.
  shell(folder, command +
                    " cut & until [ -f cut/checkpoints/real.safetensors ] || ! kill -0 $!; do :; "
                    "done; kill -9 $!; wait");
  REQUIRE(fs::exists(folder.path() / "cut/checkpoints/real.safetensors"));
  CHECK(!fs::exists(folder.path() / "cut/result.json"));
  for (const double part : {0.02, 0.1, 0.15, 0.2, 0.25, 0.3})
    shell(folder, fmt::format("{} cut & sleep {:.3f}; kill -9 $!; wait", command, part * seconds));
  json_of(folder, command + " cut");
  check_same_run(folder, "whole", "cut");
}

TEST_CASE("A training does not depend on the threads, but does on the seed", "[deep][long]") {
  const WithImages folder(45);
  const std::string command = fmt::format(
      "{} --model {} --epochs 2 --batch 20 --lr 0.01 --dropout 0.1 --noise-repeats 2", train,
      GENERATE("resnet8 --width 0.5 --measures all", "resnet8 --precision fp32",
               "vgg11 --width 0.125", "mlp:64,32 --measures all"));
  INFO(command);
  json_of(folder, command + " --threads 1 --out one");
  json_of(folder, command + " --threads 5 --out five");
  check_same_run(folder, "one", "five");
  json_of(folder, command + " --seed 2 --out other");
  CHECK((folder.read("one/model.safetensors") != folder.read("other/model.safetensors")));
}

TEST_CASE("257 images at batch 256 end in a step on one image", "[deep]") {
  const WithImages folder(257);
  // VGG's last maps are 2×2, so its batch norm sees just four values there.
  const std::string command =
      fmt::format("{} --model {} --epochs 1 --batch 256 --lr 0.001 --shuffle off --noise-repeats 0",
                  train, GENERATE("resnet8 --width 0.5", "vgg11 --width 0.0625"));
  const Json all = json_of(folder, command);
  CHECK(all.at("status") == "done");
  CHECK(all.at("data").at("train_size") == 257);
  CHECK(std::isfinite(get_number(all, "test_loss")));
  CHECK(all["test_loss"] != json_of(folder, command + " --train-size 256").at("test_loss"));
}

TEST_CASE("A checkpoint of another shape, or of another training, is refused", "[deep]") {
  const WithImages folder(10);
  const std::string small = train + "--epochs 1 --noise-repeats 0 --model resnet8 ";
  json_of(folder, small + "--out first");
  const std::string model = folder.read("first/model.safetensors");
  const std::string init = "--epochs 1 --init first/model.safetensors ";
  check_refused(folder, train + init + "--model resnet8 --width 2",
                "'conv1.weight' has shape [16, 3, 3, 3], not [32, 3, 3, 3]");
  check_refused(folder, train + init + "--model resnet14", "no tensor 'layer1.1.conv1.weight'");
  check_refused(folder, program + "measure first/model.safetensors --model vgg11" + on_data,
                "first/model.safetensors is not a checkpoint of vgg11");
  folder.write("cut.safetensors", model.substr(0, model.size() / 2));
  check_refused(folder, program + "measure cut.safetensors" + on_data, "cut.safetensors");

  check_refused(folder, small + "--lr 0.2 --out first", "--out");
  fs::remove(folder.path() / "first/result.json");
  check_refused(folder, small + "--lr 0.2 --out first", "a different");
  CHECK((folder.read("first/model.safetensors") == model));
}

TEST_CASE("ResNet-56's initial loss is huge and finite, and taking it moves nothing", "[deep]") {
  const WithImages folder(10);
  const std::string command =
      train + "--model resnet56 --epochs 1 --lr 1e-20 --augment off --noise-repeats 0 ";
  const double by_eval = get_number(json_of(folder, command + "--out eval"), "initial_loss");
  const double by_batch =
      get_number(json_of(folder, command + "--initial-loss batch --out batch"), "initial_loss");
  CHECK((by_eval > 100 && std::isfinite(by_eval)));
  CHECK(by_batch < 10);
  CHECK((folder.read("eval/model.safetensors") == folder.read("batch/model.safetensors")));

  // Without a change of weights, k updates leave (1 − 0.9ᵏ) times the batch's mean. A second epoch
  // gives 1.9 times as much only if the first was the only update before it.
  json_of(folder, replace_all(command, "--epochs 1", "--epochs 2") + "--out twice");
  const auto means = [&](const std::string& run) {
    const TensorFile file = read_safetensors(folder.path() / run / "model.safetensors");
    return find_named(file.tensors, "bn1.running_mean")->values;
  };
  const std::vector<float> once = means("eval");
  for (std::size_t c = 0; const float twice : means("twice"))
    CHECK(twice == Approx(1.9 * once[c++]).epsilon(1e-3).margin(1e-6));
}

TEST_CASE("A diverging run is recorded as diverged, again when it is run again", "[deep]") {
  const WithImages folder(40);
  const std::string command =
      fmt::format("{} --model {} --loss mse --lr 1e6 --epochs 9 --measures all --out r", train,
                  GENERATE("resnet8 --width 0.5 --batch 16", "mlp:16 --batch 2"));
  const Json result = json_of(folder, command);
  CHECK(result.at("status") == "diverged");
  for (const std::string key : {"train_loss", "test_accuracy", "ref"}) {
    CHECK(result.at(key).is_null());
    CHECK_HAS(result.at(key + "_reason"), "diverged in epoch");
  }
  CHECK_HAS(folder.read("r/report.html"), "diverged in epoch");
  CHECK(without_timings(json_of(folder, command)) == without_timings(result));
}

TEST_CASE("REF is low where the labels can be learnt, and memorised noise is pointed out",
          "[deep][long]") {
  const WithImages folder(200);
  const Json learnt = json_of(
      folder,
      train + "--model resnet8 --width 0.5 --epochs 6 --batch 20 --noise-repeats 2 --out r");
  const double ref = get_number(learnt, "ref");
  CHECK(get_number(learnt, "test_accuracy") > 0.7);
  CHECK(learnt.at("noise_memorised") == false);
  CHECK(get_number(learnt, "noise_loss") == Approx(std::log(10)).epsilon(0.15));
  CHECK(ref < 0.5);
  CHECK(ref == Approx(get_number(learnt, "ref_no_noise") * get_number(learnt, "ref_no_signal")));
  CHECK(get_number(learnt, "ref_no_init") ==
        Approx(get_number(learnt, "train_loss") / get_number(learnt, "noise_loss")));
  CHECK(learnt.at("ref_interval").at(0) < ref);
  CHECK(learnt["ref_interval"].at(1) > ref);
  CHECK_HAS(folder.read("r/figures/fitting.gp"), "random labels");
  CHECK_HAS(folder.read("r/curves.csv"), "random,2,6,");

  const Json memorised = json_of(
      folder,
      train + "--model mlp:64 --train-size 20 --augment off --epochs 150 --lr 0.01 --out m");
  CHECK(memorised.at("noise_memorised") == true);
  CHECK(memorised.at("ref").is_number());
  CHECK_HAS(folder.read("m/report.html"), "memorised");
}

TEST_CASE("A training and a measurement of its checkpoint give the same numbers", "[deep]") {
  const WithImages folder(120);
  const auto architecture = deep::make_architecture("mlp:32", 1, {32, 32, 3}, 10);
  folder.write("<b>.safetensors",
               safetensors_bytes(to_tensors(architecture, deep::initial_weights(architecture, 7))));
  const std::string shared = "--train-size 100 --label-noise 0.05 --batch 25 --seed 3 ";
  const std::string init = "--init '<b>.safetensors' ";
  const Json trained = json_of(folder, train + shared + init +
                                           "--model mlp:32 --lr 0.01 --epochs 8 --augment off "
                                           "--measures all --noise-repeats 0 --out t");
  const std::string measure = program + "measure t/model.safetensors" + on_data + shared;
  const Json measured = json_of(folder, measure + init + "--out m");
  for (const char* key : {"train_loss", "train_accuracy", "test_loss", "test_accuracy"})
    CHECK(measured.at(key) == trained.at(key));
  for (const auto& item : trained.at("measures").items()) {
    INFO(item.key());
    CHECK(item.value().is_number());
    CHECK(measured.at("measures").at(item.key()) ==
          (item.key().starts_with("steps") ? Json() : item.value()));
    for (const char* file : {"t/report.html", "m/report.html", "m/measures.csv"})
      CHECK_HAS(folder.read(file), item.key());
  }
  CHECK_HAS(folder.read("m/report.html"), "&lt;b&gt;.safetensors");

  const Output without_init = shell(folder, measure);
  CHECK(without_init.code == 0);
  CHECK_HAS(without_init.out, "the initial weights are not known");
}

TEST_CASE("An unfinished training keeps its folder, however its flags are spelt", "[deep]") {
  const WithImages folder(32);
  const std::string command = train + "--model mlp:4 --epochs 1 --out out";
  const Json first = json_of(folder, command);
  const std::string model = folder.read("out/model.safetensors");
  shell(folder, "rm -r out/result.json out/report.html out/figures out/*.csv");
  check_refused(folder, command + " --lr 0.2", "a different run");
  check_refused(folder, "genbound simulate sgd --trials 16 --out out", "a different run");
  CHECK((folder.read("out/model.safetensors") == model));
  CHECK(json_of(folder, command + " --lr 0.10 --seed 1")["run_id"] == first["run_id"]);
}

TEST_CASE("A table of the user's in the result folder is not overwritten", "[deep]") {
  const Scratch folder;
  const std::string table = "a,b\n1,2\n2,3\n3,5\n4,4\n";
  folder.write("measures.csv", table);
  CHECK(shell(folder, "genbound correlate measures.csv --target a --out .").code == 0);
  CHECK(read_text(folder.path() / "measures.csv") == table);
  CHECK(shell(folder, "test -f correlate-*/measures.csv").code == 0);
}

TEST_CASE("A loss that rose is not called a fit", "[deep]") {
  const WithImages folder(32);
  const Json result = json_of(folder, train + "--model mlp:8 --epochs 2 --lr 50 --out out");
  REQUIRE(result["ref_no_noise"] > 1);
  CHECK_HAS(result["finding"].get<std::string>(), "The loss rose");
}
