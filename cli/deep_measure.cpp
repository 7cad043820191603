#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/deep.hpp"
#include "deep/measures/checkpoint_model.hpp"
#include "deep/measures/measures.hpp"
#include "deep/training.hpp"
#include "deep/weights.hpp"
#include "io/files.hpp"

namespace genbound::cli {
namespace {

TensorFile read_checkpoint(const std::string& path, Run& run) {
  const std::string bytes = read_bytes(path);
  run.add_input(stable_hash(bytes));
  return parse_safetensors(bytes, path);
}

Parameters settings_for(const TensorFile& checkpoint, const Arguments& arguments) {
  Parameters settings = train_settings(arguments);
  if (!arguments.has("--model"))
    settings.set("model", deep::model_of(checkpoint, arguments.text("MODEL")));
  if (!arguments.has("--width"))
    settings.set("width", deep::width_of(checkpoint, settings.choice("model")));
  if (!arguments.has("--precision")) settings.set("precision", "fp32");
  return settings;
}

/// Sets PART_loss and PART_accuracy.
void put_scores(Json& body, const std::string& part, const deep::Scores& scores) {
  const char* reason =
      scores.losses.empty() ? "there are no such images" : "the logits are not finite";
  put_number(body, part + "_loss", scores.loss(), reason);
  put_number(body, part + "_accuracy", scores.accuracy(), reason);
}

/// The scores and the measures of the learner's weights.
Json evaluate(deep::Learner& learner, const deep::Recipe& recipe, const deep::ImageSet& images,
              const deep::Weights& initial) {
  const std::size_t train_size = deep::train_size_of(recipe, images);
  learner.set_labels(deep::Split::train, deep::with_label_noise(images.train.labels, images.classes,
                                                                recipe.label_noise, recipe.seed));
  const deep::Scores train = learner.evaluate(deep::Split::train, deep::first_examples(train_size));
  const deep::Scores test =
      learner.evaluate(deep::Split::test, deep::first_examples(images.test.count()));
  Json body;
  put_scores(body, "train", train);
  put_scores(body, "test", test);
  put_number(body, "accuracy_gap", train.accuracy() - test.accuracy(), "an accuracy is undefined");
  ProgressLine progress;
  body["measures"] = deep::measures_json(
      deep::baseline_measures(learner, {.train_size = train_size,
                                        .initial = initial.empty() ? nullptr : &initial,
                                        .batch = recipe.batch,
                                        .seed = recipe.seed,
                                        .scores = &train,
                                        .progress = progress.sink()}));
  return body;
}

std::string finding_of(const Json& body, const deep::Architecture& architecture,
                       const Arguments& arguments) {
  const auto percent = [&](const char* key) { return brief(100 * get_number(body, key)); };
  std::string finding =
      fmt::format("{} is a {}. It gets {}% of the training images right", arguments.text("MODEL"),
                  architecture.description, percent("train_accuracy"));
  if (!body["test_accuracy"].is_null())
    finding += fmt::format(", and {}% of the test images", percent("test_accuracy"));
  return finding + (arguments.has("--init")
                        ? "."
                        : ". Five more measures need its initial weights: add --init FILE.");
}

std::string measures_table(const Json& measures) {
  std::vector<std::vector<std::string>> rows{{"measure", "value", ""}};
  for (const auto& item : measures.items()) {
    if (item.value().is_string()) continue;
    rows.push_back({item.key(), item.value().is_null() ? "none" : brief(item.value()),
                    measures.value(item.key() + "_reason", "")});
  }
  return aligned(rows);
}

ExitCode measure(const Arguments& arguments) {
  if (!arguments.has("MODEL")) fail("deep measure needs a .safetensors checkpoint; see --help");
  Run run("measure", arguments);
  const std::string path = arguments.text("MODEL");
  const TensorFile checkpoint = read_checkpoint(path, run);
  const deep::Configuration configuration =
      deep::configuration_of(settings_for(checkpoint, arguments));
  const deep::Recipe& recipe = configuration.recipe;
  const deep::ImageSet images = load_image_set(configuration.dataset, arguments, run);
  const std::size_t train_size = deep::train_size_of(recipe, images);
  const deep::Architecture architecture = deep::architecture_of(recipe, images);
  const deep::Weights weights = deep::from_tensors(architecture, checkpoint, path);
  const deep::Weights initial =
      recipe.init.empty()
          ? deep::Weights()
          : deep::from_tensors(architecture, read_checkpoint(recipe.init, run), recipe.init);
  const deep::Devices devices = open_devices(arguments, run);
  run.start();

  Json body;
  deep::run_tasks(devices, images, 1, deep::Learner::bytes_needed(architecture, recipe),
                  [&](std::size_t /*task*/, const deep::Worker& worker) {
                    deep::Learner learner(worker, architecture, recipe);
                    learner.set_weights(weights);
                    body = evaluate(learner, recipe, images, initial);
                    run.result()["device"]["precision"] =
                        name_of(recipe.precision_on(worker.device));
                  });
  const std::string finding = finding_of(body, architecture, arguments);
  body["finding"] = finding;
  body["settings"] = {{"checkpoint", path},
                      {"init", recipe.init},
                      {"model", recipe.model},
                      {"width", json_number(recipe.width)},
                      {"loss", recipe.loss == deep::LossKind::mse ? "mse" : "cross-entropy"},
                      {"label-noise", json_number(recipe.label_noise)}};
  body["data"] = images_json(images, train_size);
  run.finish(body, fmt::format("{}\n{}", wrapped(finding), measures_table(body["measures"])));
  return done;
}

}  // namespace

Command deep_measure_command() {
  const std::vector<Option> own = {
      {"MODEL", "FILE", "A .safetensors checkpoint, from `deep train` or from PyTorch"},
      {"--init", "FILE", "The checkpoint from before training, for the distances"},
      {"--model", "NAME", "Its model, as for `deep train` (default: read from its tensors)"},
      {"--width", "X", "Its width (default: read from its tensors)"},
      {"--precision", "NAME", "fp32 (the default), bf16, or auto for bf16 where the device has it"},
      images_option(),
      device_option()};
  return {.name = "measure",
          .summary = "Compute the baseline generalization measures of a trained network",
          .options = own +
                     train_options({"dataset", "train-size", "label-noise", "loss", "batch"}) +
                     run_options(),
          .examples = {"genbound deep measure model.safetensors --dataset cifar10",
                       "genbound deep measure last.safetensors --init first.safetensors --dataset "
                       "cifar100 --data cifar-100-binary"},
          .run = measure};
}

}  // namespace genbound::cli
