#include <fmt/format.h>

#include <future>

#include "base/cancel.hpp"
#include "deep/learner.hpp"
#include "deep/random.hpp"
#include "deep/reference.hpp"
#include "deep/selftest/parts.hpp"
#include "deep/training.hpp"
#include "deep/weights.hpp"

namespace genbound::deep {
namespace {

ImageSet random_images(std::size_t count) {
  ImageSet images{.shape = {32, 32, 3},
                  .classes = 10,
                  .mean = {0.4F, 0.5F, 0.6F},
                  .deviation = {0.2F, 0.3F, 0.25F}};
  Random random(1, Purpose::random_labels);
  for (std::size_t n = 0; n < count; ++n) {
    images.train.labels.push_back(static_cast<std::int32_t>(random.below(images.classes)));
    // Images differ in brightness, as real ones do: pure noise would leave batch norm little to
    // see.
    const std::size_t range = 64 + random.below(192);
    for (std::size_t i = 0; i < images.shape.size(); ++i)
      images.train.pixels.push_back(static_cast<std::uint8_t>(random.below(range)));
  }
  return images;
}

struct Outcome {
  Architecture architecture;
  /// Of each example in the steps, and then in evaluation.
  std::vector<float> losses;
  /// How far each parameter has moved.
  std::vector<float> movement;
};

Outcome one_epoch(Device& device, const ImageSet& images, const Recipe& recipe,
                  Kernels kernels = Kernels::fastest, bool graphs = true) {
  const ResidentImages resident(device, images);
  Learner learner({device, resident, kernels}, architecture_of(recipe, images), recipe, 0, graphs);
  const Weights initial = initial_weights(learner.architecture(), recipe.seed);
  learner.set_weights(initial);
  Outcome outcome{learner.architecture(),
                  learner.train_epoch(first_examples(images.train.count()), 0).losses,
                  learner.weights()};
  outcome.movement.resize(learner.architecture().parameter_count);
  for (std::size_t i = 0; i < outcome.movement.size(); ++i) outcome.movement[i] -= initial[i];
  for (const float loss : learner.evaluate(Split::train, first_examples(2)).losses)
    outcome.losses.push_back(loss);
  return outcome;
}

class StepChecker {
 public:
  StepChecker(Device& device, Precision precision, const CheckSink& report)
      : device_(device), precision_(precision), report_(report) {}

  void compare(const std::string& what, const Outcome& got, const Outcome& expected) {
    // In bf16, roundings that differ tip some ReLUs, and each moves the gradient by a whole
    // element.
    const bool bf16 = precision_ == Precision::bf16;
    add(what + ": losses", relative_error(got.losses, expected.losses), bf16 ? 5e-2 : 1e-3);
    add(what + ": weights", relative_error(got.movement, expected.movement), bf16 ? 0.4 : 0.05);
    // Those roundings put a tensor off by up to a quarter. One that never moves is off by 1.
    const TensorError worst = worst_tensor(got.architecture, got.movement, expected.movement);
    add(what + ": each tensor", worst.error, bf16 ? 0.6 : 0.1, worst.tensor);
  }

  /// Without graphs, and beside other trainings, the bytes must be the same.
  void repeat(const std::string& what, const ImageSet& images, const Recipe& recipe,
              const Outcome& alone, int at_once) {
    add(what + ": eager against graph",
        relative_error(one_epoch(device_, images, recipe, Kernels::fastest, false).movement,
                       alone.movement),
        0);
    std::vector<std::future<Outcome>> runs(at_once);
    for (auto& run : runs) {
      run = std::async(std::launch::async, [&, is_cancelled = CancelScope::current()] {
        const CancelScope on_behalf(is_cancelled);
        return one_epoch(device_, images, recipe);
      });
    }
    double error = 0;
    for (auto& run : runs) error += relative_error(run.get().movement, alone.movement);
    add(fmt::format("{}: {} at once against alone", what, at_once), error, 0);
  }

 private:
  void add(const std::string& what, double error, double tolerance,
           const std::string& tensor = "") {
    report_({check_name(what, {precision_}), error, tolerance, tensor});
  }

  Device& device_;
  Precision precision_;
  const CheckSink& report_;
};

}  // namespace

void check_steps(Device& device, Precision precision, Extent extent, const CheckSink& report) {
  StepChecker checker(device, precision, report);
  const std::string name = name_of(precision);
  // Two whole batches and a short one, at three rates.
  const ImageSet few = random_images(8);
  std::vector<Recipe> recipes = {{.model = "resnet8",
                                  .dropout = 0.2,
                                  .epochs = 1,
                                  .batch = 3,
                                  .lr = 0.002,
                                  .precision = name}};
  if (extent != Extent::brief) {
    recipes.push_back({.model = "vgg11",
                       .width = 0.0625,
                       .epochs = 1,
                       .batch = 3,
                       .lr = 1e-4,
                       .loss = LossKind::mse,
                       .precision = name});
    recipes.push_back({.model = "mlp:12,9",
                       .dropout = 0.2,
                       .epochs = 1,
                       .batch = 3,
                       .lr = 1e-3,
                       .optimizer = Optimizer::adam,
                       .precision = name});
  }
  for (const Recipe& recipe : recipes) {
    const Outcome got = one_epoch(device, few, recipe);
    checker.compare(recipe.model + " steps", got, one_epoch(*reference_device(), few, recipe));
    if (extent != Extent::brief && recipe.model == "resnet8")
      checker.repeat("resnet8 steps", few, recipe, got, 2);
  }
  if (extent != Extent::large) return;

  // Too large for the reference, so the kernels are compared with each other.
  const ImageSet many = random_images(2 * 256 + 77);
  for (const char* model : {"resnet20", "vgg11"}) {
    const Recipe recipe{.model = model, .epochs = 1, .batch = 256, .lr = 0.002, .precision = name};
    const Outcome got = one_epoch(device, many, recipe);
    checker.compare(fmt::format("{} at batch 256, against plain kernels", model), got,
                    one_epoch(device, many, recipe, Kernels::plain));
    checker.repeat(fmt::format("{} at batch 256", model), many, recipe, got, 8);
  }
}

}  // namespace genbound::deep
