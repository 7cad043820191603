#pragma once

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

/// {Δ: [{images, train_loss, train_accuracy, test_loss, test_accuracy, noisy_test_loss,
/// noisy_test_accuracy}]}, from the first part on. A list ends early if its training diverges. Like
/// `run_training`, it goes on from its checkpoints, whose names start with `checkpoint`.
/// `progress` gets the fraction done.
Json run_online(const OnlineTraining& training, const Worker& worker,
                const std::filesystem::path& checkpoint,
                const std::function<void(double)>& progress);

}  // namespace genbound::deep
