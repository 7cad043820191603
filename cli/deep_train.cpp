#include <mutex>
#include <numeric>

#include "cli/deep.hpp"
#include "cli/ref_output.hpp"
#include "deep/record.hpp"
#include "deep/training.hpp"
#include "deep/weights.hpp"
#include "io/error.hpp"
#include "io/files.hpp"
#include "io/result_folder.hpp"
#include "io/text.hpp"

namespace genbound::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* model_file = "model.safetensors";

fs::path checkpoint_path(const fs::path& folder, int noise_run) {
  return folder / "checkpoints" /
         (noise_run == 0 ? "real.safetensors" : fmt::format("noise-{}.safetensors", noise_run));
}

/// Runs the trainings side by side, and writes the real one's model as soon as it is done.
std::vector<deep::History> train_all(const deep::Configuration& configuration,
                                     const deep::Devices& devices, const deep::ImageSet& images,
                                     const fs::path& folder) {
  const std::vector<deep::Training> trainings = trainings_of(configuration);
  const deep::Architecture architecture = architecture_of(configuration.recipe, images);
  deep::Recipe sized = configuration.recipe;
  sized.train_size = images.train.count() + images.test.count();
  std::vector<deep::History> histories(trainings.size());
  std::vector<double> epochs_done(trainings.size());
  const double epochs =
      configuration.recipe.epochs +
      static_cast<double>(configuration.noise_repeats) * configuration.noise_epochs;
  ProgressLine line;
  std::mutex showing;
  run_tasks(
      devices, images, trainings.size(), deep::Learner::bytes_needed(architecture, sized),
      [&](std::size_t t, const deep::Worker& worker) {
        const deep::Trained trained = run_training(
            trainings[t], worker, checkpoint_path(folder, trainings[t].noise_run), [&](int done) {
              const std::lock_guard lock(showing);
              epochs_done[t] = done;
              line.sink()("training",
                          std::accumulate(epochs_done.begin(), epochs_done.end(), 0.0) / epochs);
            });
        histories[t] = trained.history;
        if (t == 0)
          write_atomically(folder / model_file,
                           safetensors_bytes(to_tensors(architecture, trained.weights)));
      });
  return histories;
}

std::string finding_of(const Json& record, const deep::Configuration& configuration,
                       const std::vector<deep::History>& histories) {
  if (record["diverged"]) {
    return fmt::format(
        "The training diverged in epoch {}: its loss is no longer finite. Try a lower --lr.",
        histories[0].diverged_at);
  }
  if (record["ref"].is_null())
    return fmt::format("REF is undefined: {}.", record["ref_reason"].get<std::string>());
  return describe_ref(ref_of(configuration, histories, configuration.batch_initial_loss),
                      record["noise_memorised"]);
}

std::string table_of(const Json& record) {
  std::vector<std::vector<std::string>> rows;
  const auto add = [&](const Json& object, const std::string& key) {
    rows.push_back({key, object[key].is_null()
                             ? fmt::format("– ({})", object[key + "_reason"].get<std::string>())
                             : brief(object[key])});
  };
  for (const char* key :
       {"initial_loss", "train_loss", "train_accuracy", "test_loss", "test_accuracy", "noise_loss",
        "ref", "ref_no_init", "ref_no_noise", "ref_no_signal", "images_per_second"})
    add(record, key);
  for (const auto& item : record["measures"].items()) {
    if (!item.value().is_string()) add(record["measures"], item.key());
  }
  return fmt::format("{}\n{}", aligned(rows), wrapped(record["finding"]));
}

ExitCode train(const Arguments& given) {
  Arguments arguments = given;
  Run run("train", arguments);
  const Parameters settings = deep::with_train_defaults(train_settings(arguments));
  const deep::Configuration configuration = deep::configuration_of(settings);
  const deep::Recipe& recipe = configuration.recipe;
  const deep::Devices devices = open_devices(arguments, run);
  const std::string precision =
      recipe.precision_on(*devices.front()) == deep::Precision::bf16 ? "bf16" : "fp32";
  run.result()["device"]["precision"] = precision;
  Parameters identity = settings;
  identity.set("precision", precision);
  identity.set("init", "");  // its content is added below
  run.identify_by(fmt::format("train {} {}", devices.front()->facts().kind, identity.text()));
  const deep::ImageSet images = load_image_set(configuration.dataset, arguments, run);
  const std::size_t train_size = train_size_of(recipe, images);
  if (!recipe.init.empty()) {
    read_weights(architecture_of(recipe, images), recipe.init);
    run.add_input(stable_hash(read_bytes(recipe.init)));
  }

  // The default folder is named by the run, so that the same command finds its checkpoints.
  run.start(false);
  if (!arguments.has("--out"))
    arguments.add("--out",
                  fmt::format("results/train-{}", run.result()["run_id"].get<std::string>()));
  const fs::path folder = arguments.text("--out");
  run.start();
  if (fs::exists(folder / model_file) && !fs::exists(checkpoint_path(folder, 0)) &&
      !fs::exists(folder / "result.json")) {
    fail("{} is not this run's, and would be overwritten; choose another folder with --out",
         (folder / model_file).string());
  }
  claim_result_folder(folder, run.result()["run_id"]);

  const std::vector<deep::History> histories = train_all(configuration, devices, images, folder);
  Json record = record_of(configuration, histories);
  record["finding"] = finding_of(record, configuration, histories);
  for (const auto& [name, value] : settings) {
    record["settings"][name] = std::holds_alternative<double>(value)
                                   ? json_number(std::get<double>(value))
                                   : Json(to_text(value));
  }
  record["data"] = {{"name", images.name},
                    {"train_size", train_size},
                    {"test_size", images.test.count()},
                    {"classes", images.classes}};
  record["time_unit"] = "epoch";
  for (const deep::History& history : histories) {
    Curve curve{std::vector<double>(history.epoch_losses.size()), history.epoch_losses};
    std::iota(curve.steps.begin(), curve.steps.end(), 1.0);
    record["curves"].push_back(curve_json(curve));
  }
  run.finish(record, table_of(record));
  return done;
}

}  // namespace

Command deep_train_command() {
  return {
      .name = "train",
      .summary = "Train a network on real and on random labels, and give its REF Complexity",
      .options = train_options() + std::vector{images_option(), device_option()} + run_options(),
      .examples = {"genbound deep train --dataset fashion-mnist --model resnet8 --epochs 2 "
                   "--train-size 5000",
                   "genbound deep train --dataset cifar10 --model resnet20 --noise-repeats 3 "
                   "--measures all --out run"},
      .run = train};
}

}  // namespace genbound::cli
