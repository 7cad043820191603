#pragma once

#include <map>

#include "deep/training.hpp"

/// Algorithm 1 of the online paper: train on a first part of the data, and again on all that has
/// arrived after each micro-batch of Δ more images.
namespace genbound::deep {

/// The flags of `deep online`: those of `deep train` that apply, with the paper's protocol as their
/// defaults, and `first-share`, `parts`, `micro-batch` and `test-size`.
const std::vector<ParameterSpec>& online_parameters();
Parameters with_online_defaults(const Parameters& given);

/// Runs that differ only in Δ. They share the training on the first part.
struct OnlineTraining {
  /// Its epochs are those of each step.
  Recipe recipe;
  /// The images in all, in the first part, and in the test set.
  std::size_t images;
  std::size_t first;
  std::size_t test_images;
  std::set<int> micro_batches;

  /// The images that have arrived at each step, from the first part on. Only whole micro-batches
  /// do.
  std::vector<std::size_t> sizes(int micro_batch) const;
};

/// With one Δ, for a data set of these sizes. Throws InputError if no micro-batch would arrive.
OnlineTraining online_training_of(const Parameters& settings, std::size_t train_images,
                                  std::size_t test_images);

/// The images that each step trains on: the first part, once, and then those of each Δ.
std::vector<std::size_t> step_sizes(const OnlineTraining& training);

/// A model's mean loss and accuracy on some images.
struct Performance {
  double loss = undefined;
  double accuracy = undefined;
};

/// The model after its training on the `images` that have arrived.
struct OnlineStep {
  std::size_t images;
  Performance train;
  Performance test;
  /// Against test labels as noisy as the training set's.
  Performance noisy_test;
};

/// As checkpoints and results store them. A number that is not finite is read back as NaN.
Json online_steps_json(const std::vector<OnlineStep>& steps);
std::vector<OnlineStep> online_steps_of(const Json& json);

using StepsByMicroBatch = std::map<int, std::vector<OnlineStep>>;

/// The steps from the first part on. A list ends early if its training diverges. Like
/// `run_training`, it goes on from its checkpoints, whose names start with `checkpoint`.
/// `progress` gets the fraction done.
StepsByMicroBatch run_online(const OnlineTraining& training, const Worker& worker,
                             const std::filesystem::path& checkpoint,
                             const std::function<void(double)>& progress);

}  // namespace genbound::deep
