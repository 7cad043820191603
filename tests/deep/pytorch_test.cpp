// The engine and the measures against PyTorch (see golden.py), finite differences and closed forms.

#include <fmt/format.h>

#include <numeric>

#include "base/text.hpp"
#include "base/threads.hpp"
#include "deep/checkpoint_model.hpp"
#include "deep/cpu/cpu.hpp"
#include "deep/formulas.hpp"
#include "deep/measures/folding.hpp"
#include "deep/measures/measures.hpp"
#include "deep/measures/path_norm.hpp"
#include "deep/weights.hpp"
#include "io/files.hpp"
#include "tests/deep/support.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::deep;
using namespace genbound::test;

namespace {

const Json& golden() {
  static const Json values = Json::parse(read_text(source_file("tests/fixtures/pytorch.json")));
  return values;
}

Architecture cifar_architecture(const Json& flags) {
  return make_architecture(flags.at("model"), flags.at("width"), {32, 32, 3}, 10);
}

std::string words_of(const Json& flags) {
  std::string words;
  for (const auto& item : flags.items())
    words += fmt::format(" --{} {}", item.key(), item.value().dump());
  return words;
}

void save(const Scratch& folder, const std::string& name, const Architecture& architecture,
          const Weights& weights) {
  folder.write(name, safetensors_bytes(to_tensors(architecture, weights)));
}

double random_sign(std::size_t i) {
  return (draw(0, i) & 1U) == 0 ? 1 : -1;
}

/// ‖our movement − PyTorch's‖ / ‖PyTorch's‖, from sums with random signs.
double movement_error(const TensorSpec& tensor, const Weights& start, const Weights& end,
                      std::vector<double> sums) {
  const auto norm = [&] {
    return std::sqrt(std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0));
  };
  const double movement = norm();
  for (std::size_t i = 0; i < tensor.size(); ++i)
    sums[i % sums.size()] -= random_sign(i) * (end[tensor.offset + i] - start[tensor.offset + i]);
  return norm() / movement;
}

/// A learner in fp32 on the CPU, with the images that it needs. These networks are too small to
/// share among threads.
struct Trainee {
  Trainee(ImageSet given, Recipe recipe) : images(std::move(given)) {
    set_thread_count(1);
    recipe.precision = "fp32";
    recipe.augment = recipe.shuffle = false;
    learner.emplace(worker,
                    make_architecture(recipe.model, recipe.width, images.shape, images.classes),
                    recipe);
  }

  ~Trainee() { set_thread_count(threads); }

  int threads = thread_count();
  ImageSet images;
  std::shared_ptr<Device> device = cpu_device();
  ResidentImages resident{*device, images};
  Worker worker{*device, resident};
  std::optional<Learner> learner;
};

/// Odd sizes, so that strides and pools meet an edge.
ImageSet small_images(std::size_t count) {
  ImageSet images = synthetic_images(count, 0);
  images.shape = {11, 9, 3};
  images.train.pixels.resize(count * images.shape.size());
  return images;
}

/// One grey pixel, normalised to ±1, whose sign is the class.
ImageSet two_points(std::size_t count) {
  ImageSet images{.shape = {1, 1, 1}, .classes = 2, .mean = {0.5}, .deviation = {0.5}};
  for (std::size_t i = 0; i < count; ++i) {
    images.train.pixels.push_back(i % 2 * 255);
    images.train.labels.push_back(static_cast<std::int32_t>(i % 2));
  }
  return images;
}

/// For mlp:2 on `two_points`: the right logit is scale², and the other 0.
Weights separating(float scale) {
  return {-scale, scale, 0, 0, scale, 0, 0, scale, 0, 0};
}

std::map<std::string, Measure> measures_of(Learner& learner, const Weights& weights,
                                           const MeasureInputs& inputs) {
  learner.set_weights(weights);
  std::map<std::string, Measure> named;
  for (const Measure& measure : baseline_measures(learner, inputs)) {
    CHECK(std::isnan(measure.value) != measure.reason.empty());
    CHECK(named.emplace(measure.name, measure).second);
  }
  CHECK(named.size() == 19);
  return named;
}

void check_layers(const Json& layers, const Json& expected) {
  CHECK(layers.size() == expected.size());
  for (const Json& layer : layers) {
    const Json& known = expected.at(layer.at("layer").get<std::string>());
    CHECK(layer.at("power_law_alpha").is_number() == known.contains("power_law_alpha"));
    for (const auto& item : known.items()) {
      INFO(layer["layer"] << ' ' << item.key());
      CHECK(get_number(layer, item.key()) == Approx(item.value().get<double>()).epsilon(1e-6));
    }
  }
}

}  // namespace

TEST_CASE("Training takes the steps that PyTorch takes", "[deep]") {
  const Scratch folder;
  write_cifar10(folder.path() / "data",
                synthetic_images(golden()["train_size"], golden()["test_size"]));
  for (const Json& expected : golden().at("trainings")) {
    const std::string flags = words_of(expected.at("flags"));
    INFO(flags);
    const Architecture architecture = cifar_architecture(expected["flags"]);
    const Weights start = synthetic_weights(architecture);
    save(folder, "init.safetensors", architecture, start);
    const Json result = json_of(
        folder,
        "rm -rf out; genbound deep train --dataset cifar10 --data data --init init.safetensors "
        "--augment off --shuffle off --precision fp32 --device cpu --threads 1 --noise-repeats 0 "
        "--out out" +
            flags);
    for (const auto& item : expected.at("fields").items()) {
      INFO(item.key());
      CHECK(get_number(result, item.key()) == Approx(item.value().get<double>()).epsilon(1e-3));
    }
    for (std::size_t epoch = 0; const double loss : expected.at("epoch_losses"))
      CHECK(result.at("curves").at(0).at("losses").at(epoch++).get<double>() ==
            Approx(loss).epsilon(1e-3));

    const Weights end = read_weights(architecture, folder.path() / "out/model.safetensors");
    CHECK(architecture.tensors.size() == expected.at("movements").size());
    for (const TensorSpec& tensor : architecture.tensors) {
      INFO(tensor.name);
      CHECK(movement_error(tensor, start, end, expected["movements"].at(tensor.name)) < 0.05);
    }
  }
}

TEST_CASE("Each tensor's gradient agrees with finite differences", "[deep][long]") {
  const auto [model, width] =
      GENERATE(table<std::string, double>({{"resnet14", 0.5}, {"vgg11", 0.03}, {"mlp:12,9", 1}}));
  const LossKind kind = GENERATE(LossKind::cross_entropy, LossKind::mse);
  constexpr int count = 12;
  Trainee bench(small_images(count),
                {.model = model, .width = width, .dropout = 0.25, .batch = count, .loss = kind});
  Learner& learner = *bench.learner;
  // Going back to the same step draws the same dropout mask.
  LearnerState state = learner.state();
  const Weights start = synthetic_weights(learner.architecture());
  const auto loss_at = [&](std::size_t offset, const std::vector<double>& direction, double h) {
    state.weights = start;
    for (std::size_t i = 0; i < direction.size(); ++i)
      state.weights[offset + i] += static_cast<float>(h * direction[i]);
    learner.set_state(state);
    return learner.train_epoch(first_examples(count), 0).loss();
  };
  const double loss = loss_at(0, {}, 0);
  const std::vector<float> gradients = learner.gradients();

  for (const TensorSpec& tensor : learner.architecture().tensors) {
    if (tensor.offset >= gradients.size()) continue;
    const std::span gradient(&gradients[tensor.offset], tensor.size());
    const double norm =
        std::sqrt(std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0));
    // Along the gradient a wrong factor shows, and along random signs a missing part.
    for (const bool along : {true, false}) {
      std::vector<double> direction(tensor.size());
      for (std::size_t i = 0; i < direction.size(); ++i)
        direction[i] = along && norm > 0 ? gradient[i] / norm : random_sign(i);
      // A step short enough to cross none of ReLU's kinks drowns in rounding. So the step is long,
      // and the rise over it is compared with the mean of the slopes along it.
      const int pieces = along ? 6 : 24;
      const double h = along ? 1e-3 : 3e-4;
      double slope = 0;
      for (int piece = 0; piece < pieces; ++piece) {
        loss_at(tensor.offset, direction, h * (2.0 * piece + 1 - pieces) / pieces);
        const std::vector<float> there = learner.gradients();
        slope +=
            std::inner_product(direction.begin(), direction.end(), &there[tensor.offset], 0.0) /
            pieces;
      }
      const double rise =
          loss_at(tensor.offset, direction, h) - loss_at(tensor.offset, direction, -h);
      CAPTURE(learner.architecture().description, kind, tensor.name, along, slope, norm);
      CHECK(std::abs(rise / (2 * h) - slope) < (along ? 0.01 : 0.04) * norm + 5e-4 * loss);
    }
  }
}

TEST_CASE("The baselines of a checkpoint are those that PyTorch computes", "[deep]") {
  const Scratch folder;
  write_cifar10(folder.path() / "data", synthetic_images(100, 10));
  for (const Json& expected : golden().at("measured")) {
    INFO(expected.at("flags"));
    const Architecture architecture = cifar_architecture(expected["flags"]);
    Weights weights = synthetic_weights(architecture);
    const DenseLayer& last = architecture.head.back();
    std::copy(expected.at("last_weight").begin(), expected["last_weight"].end(),
              &weights[last.weight]);
    std::copy(expected.at("last_bias").begin(), expected["last_bias"].end(), &weights[last.bias]);
    save(folder, "last.safetensors", architecture, weights);
    save(folder, "first.safetensors", architecture, synthetic_weights(architecture, 1));
    const Json result =
        json_of(folder, fmt::format("genbound deep measure last.safetensors --init "
                                    "first.safetensors --dataset cifar10 --data data "
                                    "--device cpu --batch 16 --train-size {}",
                                    golden().at("measured_size").dump()));
    CHECK(result.at("settings").at("model") == expected["flags"]["model"]);
    CHECK(expected.at("measures").size() == 17);
    for (const auto& item : expected["measures"].items()) {
      INFO(item.key());
      CHECK(get_number(result.at("measures"), item.key()) ==
            Approx(item.value().get<double>()).epsilon(1e-3));
    }
    const Json alone = json_of(
        folder, "genbound deep measure last.safetensors --init first.safetensors --weights-only");
    CHECK(alone.at("measures").at("power_law_alpha") == result["measures"]["power_law_alpha"]);
    CHECK(alone.at("layers") == result.at("layers"));
    check_layers(alone["layers"], expected.at("layers"));
  }
}

TEST_CASE("Adaptive sharpness is blind to a rescaling that leaves the function as it was",
          "[deep]") {
  Trainee bench(small_images(70), {.model = "mlp:12", .batch = GENERATE(7, 64)});
  Learner& learner = *bench.learner;
  const auto sharpness = [&](const Weights& weights) {
    learner.set_weights(weights);
    return baseline_measures(learner, {70, nullptr, {}, 8, 1}, {"asam_sharpness"}).at(0).value;
  };
  Weights weights = synthetic_weights(learner.architecture());
  const double before = sharpness(weights);
  for (const TensorSpec& tensor : learner.architecture().tensors) {
    const float factor = tensor.name.starts_with("hidden") ? 30
                         : tensor.name == "fc.weight"      ? 1.0F / 30
                                                           : 1;
    for (float& w : std::span(&weights[tensor.offset], tensor.size())) w *= factor;
  }
  CHECK(before > 0.01);
  CHECK(sharpness(weights) == Approx(before).epsilon(1e-4));
}

TEST_CASE("Folding batch norm leaves the function as it was", "[deep]") {
  Trainee bench(small_images(10), {.model = GENERATE("resnet14", "vgg13"), .width = 0.1});
  Learner& learner = *bench.learner;
  const Weights weights = synthetic_weights(learner.architecture());
  learner.set_weights(weights);
  const Scores before = learner.evaluate(Split::train, first_examples(10));
  learner.set_weights(folded(layout_of(learner.architecture()), weights));
  const Scores after = learner.evaluate(Split::train, first_examples(10));
  for (std::size_t i = 0; i < 10; ++i)
    CHECK(after.margins[i] == Approx(before.margins[i]).epsilon(1e-4));
}

TEST_CASE("The baselines of a network with ten parameters are those worked out on paper",
          "[deep]") {
  Trainee bench(two_points(50), {.model = "mlp:2"});
  Learner& learner = *bench.learner;
  const Weights initial = separating(1);
  auto measures =
      measures_of(learner, separating(3), {50, &initial, {2, 1.5, 1.2, 1, 0.9, 1.1}, 8, 1});
  CHECK(learner.weights() == separating(3));
  // The margin is 9, the spectral norms are √18 and 3, and each of two paths weighs 3²·3².
  const std::map<std::string, double> expected = {{"l2_norm", std::sqrt(6.0 / 50)},
                                                  {"l2_dist", std::sqrt(4.0 / 50)},
                                                  {"f_norm", std::sqrt(36.0 / 50)},
                                                  {"f_dist", std::sqrt(16.0 / 50)},
                                                  {"inv_margin", std::sqrt(1.0 / 81 / 50)},
                                                  {"spectral", std::log(18.0 * 9 / 50) / 2},
                                                  {"spectral_margin", std::log(2.0 / 50) / 2},
                                                  {"path_norm", std::sqrt(162.0 / 50)},
                                                  {"path_norm_margin", std::sqrt(2.0 / 50)},
                                                  {"steps_1", 4.0 / 8},
                                                  {"steps_1_5", 2.0 / 8}};
  for (const auto& [name, value] : expected) {
    INFO(name);
    CHECK(measures[name].value == Approx(value));
  }
  // Four weights of size 3 have equal slopes, so each shrinks by ρ/2 of itself. The biases are 0.
  CHECK(measures["asam_sharpness"].value ==
        Approx(std::log1p(std::exp(-2.25 * 2.25)) - std::log1p(std::exp(-9.0))).epsilon(1e-4));
  // With two distinct images, three draws can only move the accuracy in sixths.
  CHECK_HAS(measures["pb_m_flatness"].reason, "the search for σ′ failed");
}

TEST_CASE("A baseline that is undefined says why", "[deep]") {
  Trainee bench(two_points(50), {.model = "mlp:2"});
  Learner& learner = *bench.learner;
  const MeasureInputs inputs{50, nullptr, {1.2}, 8, 1};

  auto measures = measures_of(learner, separating(1000), inputs);
  for (const char* name : {"l2_dist", "f_dist", "pb_i"})
    CHECK_HAS(measures[name].reason, "initial weights are not known");
  CHECK_HAS(measures["pb_o"].reason, "still moves by under 0.04 at σ = 2");
  CHECK_HAS(measures["steps_1"].reason, "no epoch's mean loss was below 1");
  CHECK(measures["steps_1_5"].value == 0);

  measures = measures_of(learner, separating(1e-7F), inputs);
  CHECK_HAS(measures["pb_flatness"].reason, "still moves by over 0.06 at σ = 6.104e-05");
  CHECK_HAS(measures_of(learner, separating(0), inputs)["spectral"].reason, "is zero");
  CHECK_HAS(measures_of(learner, separating(NAN), inputs)["l2_norm"].reason, "not all finite");
  CHECK_HAS(measures_of(learner, separating(1), {9, nullptr, {}, 8, 1})["inv_margin"].reason,
            "needs 10");

  // The margin is the fifth smallest of the 50: four wrong labels leave it, and five turn it.
  learner.set_labels(Split::train, {1, 0, 1, 0});
  CHECK(measures_of(learner, separating(1), inputs)["inv_margin"].value ==
        Approx(std::sqrt(1.0 / 50)));
  learner.set_labels(Split::train, {1, 0, 1, 0, 1});
  measures = measures_of(learner, separating(1), inputs);
  for (const char* name : {"inv_margin", "spectral_margin", "path_norm_margin"})
    CHECK_HAS(measures[name].reason, "the margin, -1, is not positive");
}

TEST_CASE("ResNet-56's path norm is exact far beyond the range of fp32", "[deep]") {
  // On one pixel only a filter's centre counts, so with weights of 1 P counts the paths.
  const Architecture architecture = make_architecture("resnet56", 1, {1, 1, 3}, 10);
  Weights weights(architecture.value_count);
  for (const TensorSpec& matrix : weight_matrices(layout_of(architecture)))
    std::fill_n(&weights[matrix.offset], matrix.size(), 1.0F);
  const double stage1 = std::pow(16 * 16 + 1, 9);
  const double stage2 = (16 * 32 + 16) * std::pow(32 * 32 + 1, 8);
  const double stage3 = (32 * 64 + 32) * std::pow(64 * 64 + 1, 8);
  CHECK(path_norm(architecture, weights) ==
        Approx(3 * stage1 * stage2 * stage3 * 64 * 10).epsilon(1e-12));
}

TEST_CASE("A checkpoint's tensors tell its model and width", "[deep]") {
  for (const char* model : {"resnet8", "resnet20", "resnet18", "resnet34", "vgg11", "vgg19",
                            "mlp:7", "mlp:5,4,3,2,1,2,3,4,5,6,7"}) {
    const bool narrow = model == std::string("resnet8");
    for (int step = 1; step <= (narrow ? 40 : 4); ++step) {
      const Architecture truth = make_architecture(model, 0.06 * step, {8, 8, 1}, 3);
      TensorFile file = to_tensors(truth, Weights(truth.value_count));
      for (Tensor& tensor : file.tensors) tensor.name.insert(0, step % 2 == 0 ? "module." : "");
      INFO(truth.description);
      REQUIRE(model_of(file, "f") == model);
      CHECK_NOTHROW(
          from_tensors(make_architecture(model, width_of(file, model), {8, 8, 1}, 3), file, "f"));
    }
  }
  CHECK_FAILS(model_of({.tensors = {{"encoder.weight", {1}, {0}}}}, "f"), "f: its tensors are not");
}
