#include "commands/deep/measure.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "deep/checkpoint_model.hpp"
#include "deep/measures/measures.hpp"
#include "deep/training.hpp"
#include "deep/weights.hpp"
#include "io/files.hpp"

namespace genbound::commands {
namespace {

TensorFile read_checkpoint(const std::string& path, Run& run) {
  const std::string bytes = read_bytes(path);
  run.add_input(stable_hash(bytes));
  return parse_safetensors(bytes, path);
}

Parameters settings_for(const TensorFile& checkpoint, const MeasureRequest& request) {
  Parameters settings = request.train_settings();
  if (settings.find("model") == nullptr)
    settings.set("model", deep::model_of(checkpoint, request.checkpoint.value()));
  if (settings.find("width") == nullptr)
    settings.set("width", deep::width_of(checkpoint, settings.choice("model")));
  if (settings.find("precision") == nullptr) settings.set("precision", "fp32");
  return settings;
}

/// Sets PART_loss and PART_accuracy.
void put_scores(Json& body, const std::string& part, const deep::Scores& scores) {
  const char* reason =
      scores.losses.empty() ? "there are no such images" : "the logits are not finite";
  put_number(body, part + "_loss", scores.loss(), reason);
  put_number(body, part + "_accuracy", scores.accuracy(), reason);
}

/// The measures of the learner's weights. They go into `body` too, after its scores.
std::vector<deep::Measure> evaluate(deep::Learner& learner, const deep::Recipe& recipe,
                                    const deep::ImageSet& images, const deep::Weights& initial,
                                    const ProgressSink& progress, Json& body) {
  const std::size_t train_size = deep::train_size_of(recipe, images);
  learner.set_labels(deep::Split::train, deep::with_label_noise(images.train.labels, images.classes,
                                                                recipe.label_noise, recipe.seed));
  const deep::Scores train = learner.evaluate(deep::Split::train, deep::first_examples(train_size));
  const deep::Scores test =
      learner.evaluate(deep::Split::test, deep::first_examples(images.test.count()));
  put_scores(body, "train", train);
  put_scores(body, "test", test);
  put_number(body, "accuracy_gap", train.accuracy() - test.accuracy(), "an accuracy is undefined");
  std::vector<deep::Measure> measures =
      deep::baseline_measures(learner, {.train_size = train_size,
                                        .initial = initial.empty() ? nullptr : &initial,
                                        .batch = recipe.batch,
                                        .seed = recipe.seed,
                                        .scores = &train,
                                        .progress = progress});
  body["measures"] = deep::measures_json(measures);
  return measures;
}

std::string finding_of(const Json& body, const deep::Architecture& architecture,
                       const MeasureRequest& request) {
  const auto percent = [&](const char* key) { return brief(100 * get_number(body, key)); };
  std::string finding =
      fmt::format("{} is a {}. It gets {}% of the training images right",
                  request.checkpoint.value(), architecture.description, percent("train_accuracy"));
  if (!body["test_accuracy"].is_null())
    finding += fmt::format(", and {}% of the test images", percent("test_accuracy"));
  return finding + (request.settings.find("init") != nullptr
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

}  // namespace

Options MeasureRequest::options() {
  // These differ from `deep train` in their defaults.
  const auto setting = [this](const std::string& name, const char* value, const char* help) {
    Option option = setting_options({name}).at(0);
    option.value = value;
    option.help = help;
    return option;
  };
  const Options own = {
      {"MODEL", "FILE", "A .safetensors checkpoint, from `deep train` or from PyTorch",
       &checkpoint},
      setting("init", "FILE", "The checkpoint from before training, for the distances"),
      setting("model", "NAME", "Its model, as for `deep train` (default: read from its tensors)"),
      setting("width", "X", "Its width (default: read from its tensors)"),
      setting("precision", "NAME",
              "fp32 (the default), bf16, or auto for bf16 where the device has it")};
  return own + place_options() +
         setting_options({"dataset", "train-size", "label-noise", "loss", "batch"}) + run_options();
}

MeasureResult execute(const MeasureRequest& request, const Context& context) {
  if (!request.checkpoint) fail("deep measure needs a .safetensors checkpoint; see --help");
  Run run("measure", request, in_words(request, {"deep", "measure"}), context);
  const std::string& path = *request.checkpoint;
  const TensorFile checkpoint = read_checkpoint(path, run);
  const deep::Configuration configuration =
      deep::configuration_of(settings_for(checkpoint, request));
  const deep::Recipe& recipe = configuration.recipe;
  const deep::ImageSet images = load_image_set(configuration.dataset, request, run);
  const std::size_t train_size = deep::train_size_of(recipe, images);
  const deep::Architecture architecture = deep::architecture_of(recipe, images);
  const deep::Weights weights = deep::from_tensors(architecture, checkpoint, path);
  const deep::Weights initial =
      recipe.init.empty()
          ? deep::Weights()
          : deep::from_tensors(architecture, read_checkpoint(recipe.init, run), recipe.init);
  const deep::Devices devices = open_devices(request, run);
  run.start();

  Json body;
  MeasureResult result;
  deep::run_tasks(
      devices, images, 1, deep::Learner::bytes_needed(architecture, recipe),
      [&](std::size_t /*task*/, const deep::Worker& worker) {
        deep::Learner learner(worker, architecture, recipe);
        learner.set_weights(weights);
        result.measures = evaluate(learner, recipe, images, initial, context.sink(), body);
        run.result()["device"]["precision"] = name_of(recipe.precision_on(worker.device));
      });
  const std::string finding = finding_of(body, architecture, request);
  body["finding"] = finding;
  body["settings"] = {{"checkpoint", path},
                      {"init", recipe.init},
                      {"model", recipe.model},
                      {"width", json_number(recipe.width)},
                      {"loss", recipe.loss == deep::LossKind::mse ? "mse" : "cross-entropy"},
                      {"label-noise", json_number(recipe.label_noise)}};
  body["data"] = images_json(images, train_size);
  result.output =
      run.finish(body, fmt::format("{}\n{}", wrapped(finding), measures_table(body["measures"])));
  return result;
}

Command deep_measure_command() {
  return taking(
      MeasureRequest(),
      {.name = "measure",
       .summary = "Compute the baseline generalization measures of a trained network",
       .examples = {"genbound deep measure model.safetensors --dataset cifar10",
                    "genbound deep measure last.safetensors --init first.safetensors --dataset "
                    "cifar100 --data cifar-100-binary"}});
}

}  // namespace genbound::commands
