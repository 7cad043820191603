#pragma once

#include "deep/history.hpp"
#include "deep/recipe.hpp"
#include "theory/ref_complexity.hpp"

namespace genbound::deep {

/// `histories` are those of `trainings_of`, or of longer trainings with the same keys and stops.
RefComplexity ref_of(const Configuration& configuration, const std::vector<History>& histories,
                     bool batch_initial_loss);

/// What a configuration's trainings came to. What is undefined is NaN.
struct TrainingRecord {
  bool diverged;
  double initial_loss;
  /// The real run's last. Its measures are empty unless they were asked for.
  Stop end;
  /// Under the configuration's kind of L₀, and under each kind.
  RefComplexity ref;
  RefComplexity by_eval;
  RefComplexity by_batch;
  /// Why REF would be undefined.
  std::string reason;
  bool noise_memorised;
  double images_per_second;

  double accuracy_gap() const { return end.train_accuracy - end.test_accuracy; }
};

TrainingRecord training_record(const Configuration& configuration,
                               const std::vector<History>& histories);

/// The fields of `deep train`: status ("done" or "diverged"), initial_loss, train_loss,
/// train_accuracy, test_loss, test_accuracy, accuracy_gap, noise_loss, noise_memorised, the four
/// REF fields, measures and images_per_second. `ref_eval_init`, `ref_batch_init`,
/// `ref_no_noise_eval_init` and `ref_no_noise_batch_init` are the values under each kind of L₀.
Json record_json(const TrainingRecord& record);
Json record_of(const Configuration& configuration, const std::vector<History>& histories);

}  // namespace genbound::deep
