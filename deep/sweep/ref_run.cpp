#include "deep/sweep/ref_run.hpp"

#include "base/text.hpp"
#include "deep/record.hpp"

namespace genbound::deep {

double RefRun::measure(std::string_view name) const {
  const Measure* found = find_named(ref_measures, name);
  if (found == nullptr) found = find_named(baselines, name);
  return found != nullptr ? found->value : undefined;
}

const std::vector<std::string>& ref_measure_names() {
  static const std::vector<std::string> names{"ref",
                                              "train_loss",
                                              "ref_no_init",
                                              "ref_no_noise",
                                              "ref_no_signal",
                                              "ref_eval_init",
                                              "ref_batch_init",
                                              "ref_no_noise_eval_init",
                                              "ref_no_noise_batch_init"};
  return names;
}

RefRun ref_run_of(const Configuration& configuration, const std::vector<History>& histories) {
  // Read from the record, so that a sweep scores the very numbers that `deep train` gives.
  Json record = record_of(configuration, histories);
  RefRun run{.diverged = record.at("diverged"),
             .noise_memorised = record.at("noise_memorised"),
             .train_loss = get_number(record, "train_loss"),
             .noise_loss = get_number(record, "noise_loss"),
             .test_accuracy = get_number(record, "test_accuracy"),
             .accuracy_gap = get_number(record, "accuracy_gap")};
  for (const std::string& name : ref_measure_names()) {
    run.ref_measures.push_back({name, get_number(record, name), ""});
  }
  const Stop* end = histories.at(0).stop_at(configuration.recipe.epochs);
  if (configuration.measures && end != nullptr) run.baselines = end->measures;
  record.erase("measures");
  run.record = std::move(record);
  return run;
}

}  // namespace genbound::deep
