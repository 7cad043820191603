#include "deep/online.hpp"

#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "deep/checkpoint.hpp"
#include "deep/random.hpp"

namespace genbound::deep {
namespace {

Parameters training_settings(Parameters settings) {
  std::erase_if(settings, [](const Setting& setting) {
    return find_named(train_parameters(), setting.name) == nullptr;
  });
  return settings;
}

/// How far a training has come with one list of steps.
struct OnlineProgress {
  std::vector<OnlineStep> steps;
  /// Within the next step.
  int epoch = 0;
  bool diverged = false;
};

Json online_progress_json(const OnlineProgress& progress) {
  return {{"steps", online_steps_json(progress.steps)},
          {"epoch", progress.epoch},
          {"diverged", progress.diverged}};
}

OnlineProgress online_progress_of(const Json& json) {
  OnlineProgress progress{online_steps_of(json.at("steps"))};
  json.at("epoch").get_to(progress.epoch);
  json.at("diverged").get_to(progress.diverged);
  return progress;
}

class OnlineTrainer {
 public:
  OnlineTrainer(const OnlineTraining& training, const Worker& worker, std::string checkpoint,
                const std::function<void(double)>& progress)
      : training_(training),
        worker_(worker),
        checkpoint_(std::move(checkpoint)),
        progress_(progress),
        learner_(worker, architecture_of(training.recipe, worker.images.set), training.recipe),
        arrivals_(first_examples(training.images)) {
    const ImageSet& images = worker.images.set;
    const Recipe& recipe = training.recipe;
    Random(recipe.seed, Purpose::arrival).shuffle(arrivals_);
    learner_.set_labels(Split::train, with_label_noise(images.train.labels, images.classes,
                                                       recipe.label_noise, recipe.seed));
    noisy_test_labels_ = with_label_noise(images.test.labels, images.classes, recipe.label_noise,
                                          Random(recipe.seed, Purpose::label_noise, 1).bits());
    const std::vector<std::size_t> sizes = step_sizes(training);
    total_ = std::accumulate(sizes.begin(), sizes.end(), 0.0) * recipe.epochs;
  }

  StepsByMicroBatch run() {
    learner_.set_weights(starting_weights(learner_.architecture(), training_.recipe));
    const OnlineProgress first = go_through("first", {training_.first}, {});
    const LearnerState after_first = learner_.state();
    StepsByMicroBatch steps;
    for (const int micro_batch : training_.micro_batches) {
      learner_.set_state(after_first);
      steps[micro_batch] =
          go_through(std::to_string(micro_batch), training_.sizes(micro_batch), first).steps;
    }
    return steps;
  }

 private:
  /// Takes the steps of these sizes that `state`, or else the checkpoint, has not yet taken.
  OnlineProgress go_through(const std::string& name, const std::vector<std::size_t>& sizes,
                            OnlineProgress state) {
    const std::size_t inherited = state.steps.size();
    const int epochs = training_.recipe.epochs;
    Checkpoint saved(checkpoint_.empty() ? "" : fmt::format("{}.{}", checkpoint_, name),
                     identity());
    if (const auto restored = saved.restore(learner_)) state = online_progress_of(*restored);
    for (std::size_t step = inherited; step < state.steps.size(); ++step) {
      done_ += static_cast<double>(sizes.at(step)) * epochs;
    }
    const auto finished = [&] { return state.diverged || state.steps.size() == sizes.size(); };
    while (!finished()) {
      const std::size_t size = sizes[state.steps.size()];
      const int epoch = state.epoch;
      progress_((done_ + static_cast<double>(size) * epoch) / total_);
      if (worker_.share_cores) worker_.share_cores();
      const std::vector<std::int32_t> seen(arrivals_.data(), arrivals_.data() + size);
      state.diverged = !std::isfinite(learner_.train_epoch(seen, epoch).loss());
      state.epoch = (epoch + 1) % epochs;
      if (epoch + 1 == epochs && !state.diverged) {
        const OnlineStep step = evaluate(seen);
        state.diverged = !std::isfinite(step.train.loss);
        if (!state.diverged) state.steps.push_back(step);
        done_ += static_cast<double>(size) * epochs;
      }
      if (finished() || saved.is_due()) saved.save(learner_, online_progress_json(state));
    }
    return state;
  }

  std::string identity() const {
    Training unnamed{.recipe = training_.recipe};
    unnamed.recipe.init.clear();
    return fmt::format("online {} {} {} {} {}", training_key(unnamed), training_.recipe.epochs,
                       training_.first, training_.test_images, worker_.images.set.fingerprint);
  }

  OnlineStep evaluate(const std::vector<std::int32_t>& seen) {
    const std::vector<std::int32_t> tests = first_examples(training_.test_images);
    const Scores train = learner_.evaluate(Split::train, seen);
    learner_.set_labels(Split::test, worker_.images.set.test.labels);
    const Scores test = learner_.evaluate(Split::test, tests);
    // Theorem 2's true risk is against labels as noisy as the training set's.
    learner_.set_labels(Split::test, noisy_test_labels_);
    const Scores noisy =
        training_.recipe.label_noise > 0 ? learner_.evaluate(Split::test, tests) : test;
    return {.images = seen.size(),
            .train = {train.loss(), train.accuracy()},
            .test = {test.loss(), test.accuracy()},
            .noisy_test = {noisy.loss(), noisy.accuracy()}};
  }

  const OnlineTraining& training_;
  const Worker& worker_;
  std::string checkpoint_;
  const std::function<void(double)>& progress_;
  Learner learner_;
  /// The training images, in the order in which they arrive.
  std::vector<std::int32_t> arrivals_;
  std::vector<std::int32_t> noisy_test_labels_;
  /// In images trained on.
  double total_ = 0;
  double done_ = 0;
};

}  // namespace

const std::vector<ParameterSpec>& online_parameters() {
  static const std::vector<ParameterSpec> parameters = [] {
    std::vector<ParameterSpec> all = train_parameters();
    std::erase_if(all, [](const ParameterSpec& spec) {
      return spec.name.starts_with("noise-") || spec.name == "initial-loss" ||
             spec.name == "measures";
    });
    for (const Setting& paper : std::vector<Setting>{{"model", "resnet34"},
                                                     {"epochs", 50.0},
                                                     {"batch", 256.0},
                                                     {"lr", 1e-4},
                                                     {"weight-decay", 0.0},
                                                     {"optimizer", "adam"},
                                                     {"schedule", "constant"},
                                                     {"loss", "mse"}}) {
      find_named(all, paper.name)->fallback = paper.value;
    }
    find_named(all, "epochs")->meaning = "Passes over all that has arrived, at each step";
    all.insert(
        all.end() - 1,
        {{"first-share", 0.5, Domain::between(0, 1), "The share of the images that comes first"},
         {"parts", 4.0, Domain::counts(1, 1e6), "How many micro-batches the rest is split into"},
         {"micro-batch", 0.0, Domain::counts(0, 2e9), "Δ in images, in place of parts; 0 for none"},
         {"test-size", 0.0, Domain::counts(0, 2e9), "Test on the first N images; 0 for all"}});
    return all;
  }();
  return parameters;
}

Parameters with_online_defaults(const Parameters& given) {
  Parameters all;
  for (const ParameterSpec& spec : online_parameters()) all.push_back({spec.name, spec.fallback});
  for (const auto& [name, value] : given) all.set(name, value);
  // So that a list of parts does not repeat the same run.
  if (all.count("micro-batch") > 0) all.set("parts", 0.0);
  return all;
}

std::vector<std::size_t> OnlineTraining::sizes(int micro_batch) const {
  std::vector<std::size_t> all;
  for (std::size_t size = first; size <= images; size += static_cast<std::size_t>(micro_batch)) {
    all.push_back(size);
  }
  return all;
}

OnlineTraining online_training_of(const Parameters& settings, std::size_t train_images,
                                  std::size_t test_images) {
  const Recipe recipe = configuration_of(training_settings(settings)).recipe;
  const std::size_t offered = recipe.train_size > 0 ? recipe.train_size : train_images;
  const auto first = static_cast<std::size_t>(
      std::llround(settings.number("first-share") * static_cast<double>(offered)));
  const std::size_t rest = offered - first;
  const std::size_t parts = settings.count("parts");
  const std::size_t micro_batch = parts > 0 ? rest / parts : settings.count("micro-batch");
  if (first == 0 || micro_batch == 0 || micro_batch > rest) {
    fail(
        "of {}, {} come first, and the other {} do not fill {}; change train-size, first-share or "
        "{}",
        counted(offered, "training image"), first, rest,
        parts > 0 ? counted(parts, "part") : fmt::format("a micro-batch of {}", micro_batch),
        parts > 0 ? "parts" : "micro-batch");
  }
  const std::size_t tests = settings.count("test-size");
  if (test_images == 0) fail("online training needs test images, and the data set has none");
  if (tests > test_images) {
    fail("test-size is {}, but the data set has {}", tests, counted(test_images, "test image"));
  }
  return {recipe, offered, first, tests > 0 ? tests : test_images, {static_cast<int>(micro_batch)}};
}

std::vector<std::size_t> step_sizes(const OnlineTraining& training) {
  std::vector<std::size_t> all{training.first};
  for (const int micro_batch : training.micro_batches) {
    const std::vector<std::size_t> sizes = training.sizes(micro_batch);
    all.insert(all.end(), sizes.begin() + 1, sizes.end());
  }
  return all;
}

Json online_steps_json(const std::vector<OnlineStep>& steps) {
  Json json = Json::array();
  for (const OnlineStep& step : steps) {
    json.push_back({{"images", step.images},
                    {"train_loss", json_number(step.train.loss)},
                    {"train_accuracy", json_number(step.train.accuracy)},
                    {"test_loss", json_number(step.test.loss)},
                    {"test_accuracy", json_number(step.test.accuracy)},
                    {"noisy_test_loss", json_number(step.noisy_test.loss)},
                    {"noisy_test_accuracy", json_number(step.noisy_test.accuracy)}});
  }
  return json;
}

std::vector<OnlineStep> online_steps_of(const Json& json) {
  std::vector<OnlineStep> steps;
  for (const Json& step : json) {
    const auto number = [&](const char* key) { return get_number(step, key); };
    steps.push_back({.images = step.at("images"),
                     .train = {number("train_loss"), number("train_accuracy")},
                     .test = {number("test_loss"), number("test_accuracy")},
                     .noisy_test = {number("noisy_test_loss"), number("noisy_test_accuracy")}});
  }
  return steps;
}

StepsByMicroBatch run_online(const OnlineTraining& training, const Worker& worker,
                             const std::filesystem::path& checkpoint,
                             const std::function<void(double)>& progress) {
  return OnlineTrainer(training, worker, checkpoint.string(), progress).run();
}

}  // namespace genbound::deep
