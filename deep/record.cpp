#include "deep/record.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "deep/measures/names.hpp"
#include "deep/training.hpp"
#include "io/ref_json.hpp"
#include "measure/random_labels.hpp"

namespace genbound::deep {
namespace {

/// Why REF would be undefined.
std::string ref_reason(const std::vector<Training>& trainings,
                       const std::vector<History>& histories) {
  for (std::size_t t = 0; t < trainings.size(); ++t) {
    if (histories[t].stop_at(trainings[t].recipe.epochs) != nullptr) continue;
    return fmt::format("{} diverged in epoch {}",
                       t == 0 ? "the training" : "a run on random labels",
                       histories[t].diverged_at);
  }
  if (trainings.size() == 1) return "there was no run on random labels";
  return "an initial loss is not finite, or the loss on random labels is 0";
}

/// Whether every run on random labels gets nearly all of them right.
bool fits_noise(const Configuration& configuration, const std::vector<History>& histories) {
  const int epochs = trainings_of(configuration).back().recipe.epochs;
  return histories.size() > 1 &&
         std::all_of(histories.begin() + 1, histories.end(), [&](const History& history) {
           const Stop* stop = history.stop_at(epochs);
           return stop != nullptr && stop->train_accuracy >= memorised_accuracy;
         });
}

}  // namespace

RefComplexity ref_of(const Configuration& configuration, const std::vector<History>& histories,
                     bool batch_initial_loss) {
  std::vector<LossChange> changes;
  for (const Training& training : trainings_of(configuration)) {
    const History& history = histories.at(changes.size());
    const Stop* stop = history.stop_at(training.recipe.epochs);
    const double initial = batch_initial_loss ? history.batch_initial_loss : history.initial_loss;
    changes.push_back({std::isfinite(initial) ? initial : undefined,
                       stop != nullptr ? stop->train_loss : undefined});
  }
  if (changes.size() == 1) changes.push_back({undefined, undefined});
  return ref_complexity(changes.front(), std::span(changes).subspan(1));
}

TrainingRecord training_record(const Configuration& configuration,
                               const std::vector<History>& histories) {
  const History& real = histories.at(0);
  const Stop* reached = real.stop_at(configuration.recipe.epochs);
  const RefComplexity by_eval = ref_of(configuration, histories, false);
  const RefComplexity by_batch = ref_of(configuration, histories, true);
  TrainingRecord record{
      .diverged = reached == nullptr,
      .initial_loss =
          configuration.batch_initial_loss ? real.batch_initial_loss : real.initial_loss,
      .end = reached != nullptr ? *reached : Stop{0, undefined, undefined, undefined, undefined},
      .ref = configuration.batch_initial_loss ? by_batch : by_eval,
      .by_eval = by_eval,
      .by_batch = by_batch,
      .reason = ref_reason(trainings_of(configuration), histories),
      // An untrained batch norm can make L₀ a thousand times chance, so only the batch's L₀ can
      // tell.
      .noise_memorised = by_batch.noise_is_memorised() || fits_noise(configuration, histories),
      .images_per_second = real.images / real.step_seconds};
  record.end.measures =
      picked_from(record.end.measures, trainings_of(configuration).front().wanted_measures());
  return record;
}

Json record_json(const TrainingRecord& record) {
  const Stop& end = record.end;
  const std::string& reason = record.reason;
  const std::string test_reason = record.diverged ? reason : "there are no test images";
  Json json{{"status", record.diverged ? "diverged" : "done"}, {"diverged", record.diverged}};
  put_number(json, "initial_loss", record.initial_loss,
             "the untrained network overflows; try --initial-loss batch");
  put_number(json, "train_loss", end.train_loss, reason);
  put_number(json, "train_accuracy", end.train_accuracy, reason);
  put_number(json, "test_loss", end.test_loss, test_reason);
  put_number(json, "test_accuracy", end.test_accuracy, test_reason);
  put_number(json, "accuracy_gap", record.accuracy_gap(), test_reason);
  json.update(ref_json(record.ref, end.train_loss, reason));
  put_number(json, "ref_eval_init", record.by_eval.ref, reason);
  put_number(json, "ref_batch_init", record.by_batch.ref, reason);
  put_number(json, "ref_no_noise_eval_init", record.by_eval.no_noise, reason);
  put_number(json, "ref_no_noise_batch_init", record.by_batch.no_noise, reason);
  json["noise_memorised"] = record.noise_memorised;
  json["measures"] = measures_json(end.measures);
  put_number(json, "images_per_second", record.images_per_second, "no step was timed");
  return json;
}

Json record_of(const Configuration& configuration, const std::vector<History>& histories) {
  return record_json(training_record(configuration, histories));
}

}  // namespace genbound::deep
