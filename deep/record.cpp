#include "deep/record.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "deep/training.hpp"
#include "io/ref_json.hpp"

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
           return stop != nullptr && stop->train_accuracy >= 0.99;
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

Json record_of(const Configuration& configuration, const std::vector<History>& histories) {
  const History& real = histories.at(0);
  const Stop* reached = real.stop_at(configuration.recipe.epochs);
  const Stop stop =
      reached != nullptr ? *reached : Stop{0, undefined, undefined, undefined, undefined};
  const std::string reason = ref_reason(trainings_of(configuration), histories);
  const std::string test_reason = reached != nullptr ? "there are no test images" : reason;
  const RefComplexity by_eval = ref_of(configuration, histories, false);
  const RefComplexity by_batch = ref_of(configuration, histories, true);
  const RefComplexity& ref = configuration.batch_initial_loss ? by_batch : by_eval;

  Json json{{"status", reached != nullptr ? "done" : "diverged"}, {"diverged", reached == nullptr}};
  put_number(json, "initial_loss",
             configuration.batch_initial_loss ? real.batch_initial_loss : real.initial_loss,
             "the untrained network overflows; try --initial-loss batch");
  put_number(json, "train_loss", stop.train_loss, reason);
  put_number(json, "train_accuracy", stop.train_accuracy, reason);
  put_number(json, "test_loss", stop.test_loss, test_reason);
  put_number(json, "test_accuracy", stop.test_accuracy, test_reason);
  put_number(json, "accuracy_gap", stop.train_accuracy - stop.test_accuracy, test_reason);
  json.update(ref_json(ref, stop.train_loss, reason));
  put_number(json, "ref_eval_init", by_eval.ref, reason);
  put_number(json, "ref_batch_init", by_batch.ref, reason);
  put_number(json, "ref_no_noise_eval_init", by_eval.no_noise, reason);
  put_number(json, "ref_no_noise_batch_init", by_batch.no_noise, reason);
  // An untrained batch norm can make L₀ a thousand times chance, so only the batch's L₀ can tell.
  json["noise_memorised"] = by_batch.noise_is_memorised() || fits_noise(configuration, histories);
  json["measures"] = measures_json(configuration.measures ? stop.measures : std::vector<Measure>());
  put_number(json, "images_per_second", real.images / real.step_seconds, "no step was timed");
  return json;
}

}  // namespace genbound::deep
