#include "commands/deep/train.hpp"

#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/ref_output.hpp"
#include "deep/train_in_folder.hpp"
#include "deep/weights.hpp"
#include "io/files.hpp"

namespace genbound::commands {
namespace {

namespace fs = std::filesystem;

std::string finding_of(const deep::TrainingRecord& record, const deep::History& real) {
  if (record.diverged) {
    return fmt::format(
        "The training diverged in epoch {}: its loss is no longer finite. Try a lower --lr.",
        real.diverged_at);
  }
  if (!std::isfinite(record.ref.ref))
    return fmt::format("REF is undefined: {}.",
                       std::isnan(record.ref.ref) ? record.reason : "infinite");
  return describe_ref(record.ref, record.noise_memorised);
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

}  // namespace

Options TrainRequest::options() {
  return setting_options() + place_options() + run_options();
}

TrainResult execute(const TrainRequest& request, const Context& context) {
  Run run("train", request, in_words(request, {"deep", "train"}), context);
  const Parameters settings = deep::with_train_defaults(request.train_settings());
  const deep::Configuration configuration = deep::configuration_of(settings);
  const deep::Recipe& recipe = configuration.recipe;
  const deep::Devices devices = open_devices(request, run);
  const std::string precision = name_of(recipe.precision_on(*devices.front()));
  run.result()["device"]["precision"] = precision;
  Parameters identity = settings;
  identity.set("precision", precision);
  identity.set("init", "");  // its content is added below
  run.identify_by(fmt::format("train {} {}", devices.front()->facts().kind, identity.text()));
  const deep::ImageSet images = load_image_set(configuration.dataset, request, run);
  const std::size_t train_size = train_size_of(recipe, images);
  if (!recipe.init.empty()) {
    read_weights(architecture_of(recipe, images), recipe.init);
    run.add_input(stable_hash(read_bytes(recipe.init)));
  }

  // The default folder is named by the run, so that the same command finds its checkpoints.
  const fs::path folder = request.out.value_or(fmt::format("results/train-{}", run.id()));
  run.start_in(folder, {deep::model_file});
  if (present(folder / "checkpoints") && !present(folder / "result.json"))
    context.warn(fmt::format("going on from the checkpoints in {}", folder.string()));
  context.way_forward(
      fmt::format("The checkpoints in {} are whole, and the same command goes on from there.",
                  folder.string()));

  std::vector<deep::History> histories =
      train_in_folder(configuration, devices, images, folder, context.sink());
  deep::TrainingRecord record = training_record(configuration, histories);
  Json body = record_json(record);
  body["finding"] = finding_of(record, histories[0]);
  body["settings"] = to_json(settings);
  body["data"] = images_json(images, train_size);
  body["time_unit"] = "epoch";
  for (const deep::History& history : histories) {
    Curve curve{std::vector<double>(history.epoch_losses.size()), history.epoch_losses};
    std::iota(curve.steps.begin(), curve.steps.end(), 1.0);
    body["curves"].push_back(curve_json(curve));
  }
  return {run.finish(body, table_of(body)), std::move(record), std::move(histories)};
}

Command deep_train_command() {
  return taking(
      TrainRequest(),
      {.name = "train",
       .summary = "Train a network on real and on random labels, and give its REF Complexity",
       .examples = {"genbound deep train --dataset fashion-mnist --model resnet8 --epochs 2 "
                    "--train-size 5000",
                    "genbound deep train --dataset cifar10 --model resnet20 --noise-repeats 3 "
                    "--measures all --out run"}});
}

}  // namespace genbound::commands
