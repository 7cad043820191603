#pragma once

#include "deep/history.hpp"
#include "deep/recipe.hpp"
#include "theory/ref_complexity.hpp"

namespace genbound::deep {

/// `histories` are those of `trainings_of`, or of longer trainings with the same keys and stops.
RefComplexity ref_of(const Configuration& configuration, const std::vector<History>& histories,
                     bool batch_initial_loss);

/// The fields of `deep train`: status ("done" or "diverged"), initial_loss, train_loss,
/// train_accuracy, test_loss, test_accuracy, accuracy_gap, noise_loss, noise_memorised, the four
/// REF fields, measures and images_per_second. `ref_eval_init`, `ref_batch_init`,
/// `ref_no_noise_eval_init` and `ref_no_noise_batch_init` are the values under each kind of L₀.
Json record_of(const Configuration& configuration, const std::vector<History>& histories);

}  // namespace genbound::deep
