#include "deep/learner.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/cancel.hpp"
#include "deep/network.hpp"
#include "deep/random.hpp"

namespace genbound::deep {
namespace {

int capacity_of(const Recipe& recipe, const ImageSet& images) {
  return static_cast<int>(
      std::min<std::size_t>(recipe.batch, std::max(images.train.count(), images.test.count())));
}

}  // namespace

double Scores::loss() const {
  return std::accumulate(losses.begin(), losses.end(), 0.0) / static_cast<double>(losses.size());
}

double Scores::accuracy() const {
  const auto right = std::count_if(margins.begin(), margins.end(), [](float m) { return m > 0; });
  return static_cast<double>(right) / static_cast<double>(margins.size());
}

std::vector<std::int32_t> first_examples(std::size_t count) {
  std::vector<std::int32_t> examples(count);
  std::iota(examples.begin(), examples.end(), 0);
  return examples;
}

struct Learner::Parts {
  /// What a program does with each batch.
  struct Task {
    Split split;
    Statistics statistics;
    bool trains;
    int count;
    bool operator<(const Task& other) const {
      return std::tie(split, statistics, trains, count) <
             std::tie(other.split, other.statistics, other.trains, other.count);
    }
  };

  Parts(const Worker& worker, const Learner& learner, std::uint64_t stream_number, bool graphs)
      : recipe(learner.recipe_),
        device(worker.device),
        kernels(worker.kernels),
        images(worker.images),
        stream(stream_number),
        parameters(learner.architecture_.parameter_count),
        most_examples(std::max(images.set.train.count(), images.set.test.count())),
        backend(worker.device.open({recipe.precision_on(worker.device), worker.kernels, graphs})),
        network(*backend, recipe.precision_on(worker.device), learner.architecture_,
                capacity_of(recipe, images.set)) {}

  std::int32_t* labels(Split split) const {
    return split == Split::train ? train_labels : test_labels;
  }

  Program program(const Task& task) {
    const ImageSet& set = images.set;
    LoadBatch load{.shape = {task.count, set.shape.height, set.shape.width, set.shape.channels},
                   .images = task.split == Split::train ? images.train : images.test,
                   .order = order,
                   .cursor = cursor,
                   .augment = task.trains && recipe.augment,
                   .key = Random(recipe.seed, Purpose::augment, stream).bits()};
    std::copy(set.mean.begin(), set.mean.end(), load.mean);
    std::copy(set.deviation.begin(), set.deviation.end(), load.deviation);
    Program all =
        network.program({.load = load,
                         .statistics = task.statistics,
                         .dropout = {.rate = task.trains ? static_cast<float>(recipe.dropout) : 0,
                                     .key = Random(recipe.seed, Purpose::dropout, stream).bits(),
                                     .cursor = cursor},
                         .loss = {.kind = recipe.loss,
                                  .labels = labels(task.split),
                                  .order = order,
                                  .cursor = cursor,
                                  .losses = results,
                                  .margins = results + most_examples},
                         .backward = task.trains});
    if (task.trains) {
      all.emplace_back(Update{recipe.optimizer, parameters, static_cast<float>(recipe.momentum),
                              static_cast<float>(recipe.weight_decay), step_sizes, cursor,
                              network.gradients(), network.weights(), first, second});
    }
    all.emplace_back(Advance{task.count, cursor});
    return all;
  }

  Executable& executable(Task task, std::size_t count) {
    task.count = static_cast<int>(count);
    auto& known = executables[task];
    if (!known) known = backend->compile(program(task));
    return *known;
  }

  /// Queues every batch, and waits once, for the results.
  Scores pass(const Task& task, const std::vector<std::int32_t>& examples) {
    const std::size_t count = examples.size();
    if (count == 0) return {};
    if (count > most_examples) throw std::logic_error("a pass has more examples than the data set");
    backend->put(order, examples);
    backend->put(cursor, {Cursor{step, 0, 0}});
    for (std::size_t done = 0; done < count; done += recipe.batch) {
      stop_if_cancelled();
      executable(task, std::min<std::size_t>(recipe.batch, count - done)).run();
    }
    const std::vector<float> all = backend->get(results, most_examples + count);
    return {{all.data(), all.data() + count},
            {all.data() + most_examples, all.data() + all.size()}};
  }

  const Recipe& recipe;
  Device& device;
  Kernels kernels;
  const ResidentImages& images;
  std::uint64_t stream;
  std::size_t parameters;
  std::size_t most_examples;
  std::unique_ptr<Backend> backend;
  Network network;
  std::uint32_t step = 0;

  Cursor* cursor = backend->array<Cursor>(1);
  std::int32_t* order = backend->array<std::int32_t>(most_examples);
  std::int32_t* train_labels = backend->array<std::int32_t>(most_examples);
  std::int32_t* test_labels = backend->array<std::int32_t>(most_examples);
  /// The losses, and then the margins.
  float* results = backend->array<float>(2 * most_examples);
  StepSize* step_sizes = backend->array<StepSize>(most_examples / recipe.batch + 1);
  float* first = backend->array<float>(parameters);
  float* second = recipe.optimizer == Optimizer::sgd ? nullptr : backend->array<float>(parameters);
  std::map<Task, std::unique_ptr<Executable>> executables;
};

Learner::Learner(const Worker& worker, Architecture architecture, Recipe recipe,
                 std::uint64_t stream, bool graphs)
    : architecture_(std::move(architecture)),
      recipe_(std::move(recipe)),
      parts_(std::make_unique<Parts>(worker, *this, stream, graphs)) {
  set_labels(Split::train, worker.images.set.train.labels);
  set_labels(Split::test, worker.images.set.test.labels);
}

Learner::~Learner() = default;

std::unique_ptr<Learner> Learner::with_recipe(Recipe recipe) const {
  auto other = std::make_unique<Learner>(Worker{parts_->device, parts_->images, parts_->kernels},
                                         architecture_, std::move(recipe));
  other->set_labels(Split::train,
                    parts_->backend->get(parts_->train_labels, parts_->images.set.train.count()));
  return other;
}

double Learner::bytes_needed(const Architecture& architecture, const Recipe& recipe) {
  // Each convolution keeps two maps; the gradients and the backend's scratch take a few more.
  double maps = 0;
  double largest = 0;
  for (const ConvLayer& layer : architecture.convolutions()) {
    const auto size = static_cast<double>(layer.shape(1).out().size());
    maps += 2 * size;
    largest = std::max(largest, size);
  }
  for (const DenseLayer& layer : architecture.head) maps += layer.inputs + layer.outputs;
  const double batch = recipe.train_size > 0
                           ? std::min<double>(recipe.batch, static_cast<double>(recipe.train_size))
                           : recipe.batch;
  return 4 * (batch * (maps + 6 * largest) + 12 * static_cast<double>(architecture.value_count)) +
         1e8;
}

void Learner::set_weights(const Weights& weights) {
  parts_->backend->put(parts_->network.weights(), weights);
}

Weights Learner::weights() {
  return parts_->backend->get(parts_->network.weights(), architecture_.value_count);
}

void Learner::set_state(const LearnerState& state) {
  set_weights(state.weights);
  parts_->backend->put(parts_->first, state.first);
  if (parts_->second != nullptr) parts_->backend->put(parts_->second, state.second);
  parts_->step = state.step;
}

LearnerState Learner::state() {
  LearnerState state{
      weights(), parts_->backend->get(parts_->first, parts_->parameters), {}, parts_->step};
  if (parts_->second != nullptr)
    state.second = parts_->backend->get(parts_->second, parts_->parameters);
  return state;
}

std::vector<float> Learner::gradients() {
  return parts_->backend->get(parts_->network.gradients(), parts_->parameters);
}

void Learner::set_labels(Split split, const std::vector<std::int32_t>& labels) {
  if (!labels.empty()) parts_->backend->put(parts_->labels(split), labels);
}

void Learner::prepare_epoch(std::size_t examples) {
  for (const std::size_t count :
       {std::min<std::size_t>(examples, recipe_.batch), examples % recipe_.batch}) {
    if (count > 0) parts_->executable({Split::train, Statistics::tracked, true}, count);
  }
}

Scores Learner::train_epoch(std::vector<std::int32_t> examples, int epoch) {
  if (recipe_.shuffle)
    Random(recipe_.seed, Purpose::shuffle, draw(parts_->stream, parts_->step)).shuffle(examples);
  const std::size_t steps = (examples.size() + recipe_.batch - 1) / recipe_.batch;
  std::vector<StepSize> sizes;
  for (std::size_t s = 0; s < steps; ++s) {
    const auto t = static_cast<double>(parts_->step + s + 1);
    sizes.push_back({static_cast<float>(recipe_.rate(epoch * steps + s, recipe_.epochs * steps)),
                     static_cast<float>(1 / (1 - std::pow(adam_beta1, t))),
                     static_cast<float>(1 / std::sqrt(1 - std::pow(adam_beta2, t)))});
  }
  parts_->backend->put(parts_->step_sizes, sizes);
  Scores scores = parts_->pass({Split::train, Statistics::tracked, true}, examples);
  parts_->step += steps;
  return scores;
}

Scores Learner::evaluate(Split split, const std::vector<std::int32_t>& examples,
                         Statistics statistics) {
  return parts_->pass({split, statistics, false}, examples);
}

}  // namespace genbound::deep
