#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "commands/ref_output.hpp"
#include "commands/tables/ref.hpp"
#include "measure/table/holdout_ranking.hpp"
#include "measure/table/table_ref.hpp"

namespace genbound::commands {
namespace {

std::vector<Model> models_in(const Texts& lists) {
  std::vector<Model> models;
  for (const std::string& list : lists) {
    for (const std::string& name : split_before_names(list)) models.push_back(Model::named(name));
  }
  return models;
}

TableOptions options_of(const TrainingRequest& request) {
  TableOptions options{
      .models = models_in(request.models),
      .rates = request.rates,
      .epochs = {request.epochs.begin(), request.epochs.end()},
      .batches = {request.batches.begin(), request.batches.end()},
      .noise_repeats = request.noise_repeats.value_or(TableOptions().noise_repeats),
      .holdout = request.holdout,
      .label_noise = request.label_noise};
  if (request.task) options.task = request.task == "classify" ? Task::classify : Task::regress;
  if (request.optimizer) options.adam = request.optimizer == "adam";
  return options;
}

std::string name_of(const Recipe& recipe) {
  return fmt::format("{}, {} at {}, {}, batch {}", recipe.model.name(),
                     recipe.adam ? "adam" : "sgd", recipe.rate, counted(recipe.epochs, "epoch"),
                     recipe.batch);
}

Json candidate_json(const CandidateRef& candidate, const TableRef& result) {
  const Recipe& recipe = candidate.recipe;
  Json json{{"name", name_of(recipe)},
            {"model", recipe.model.name()},
            {"optimizer", recipe.adam ? "adam" : "sgd"},
            {"lr", recipe.rate},
            {"epochs", recipe.epochs},
            {"batch", recipe.batch},
            {"diverged", candidate.diverged()}};
  const std::string reason =
      candidate.diverged() ? "training diverged" : "the loss on random labels reaches 0";
  json.update(ref_json(candidate.ref, candidate.real.losses.back(), reason));
  json["initial_loss"] = candidate.real.losses.front();
  if (result.test_rows > 0) {
    put_number(json, "test_loss", candidate.test_loss, reason);
    put_number(json, result.task == Task::classify ? "test_accuracy" : "test_r2",
               1 - candidate.test_error,
               candidate.diverged() ? reason : "the holdout's target is constant");
  }
  json["curves"] = Json::array({curve_json(candidate.real)});
  for (const Curve& curve : candidate.noise) json["curves"].push_back(curve_json(curve));
  return json;
}

Json ranking_json(const HoldoutRanking& ranking) {
  Json json{{"holdout_place_of_best", ranking.place_of_best}};
  put_number(json, "ref_kendall", ranking.ref_kendall, "the candidates all tie");
  put_number(json, "train_loss_kendall", ranking.train_loss_kendall, "the candidates all tie");
  json["finding"] = fmt::format(
      "REF's choice takes place {} of {} on the holdout. Kendall's τ with the holdout's order is "
      "{} for REF, and {} for the training loss alone (1 is the same order).",
      ranking.place_of_best, ranking.candidates, brief(ranking.ref_kendall),
      brief(ranking.train_loss_kendall));
  return json;
}

std::string candidate_table(const TableRef& result) {
  std::vector<std::vector<std::string>> rows{
      {"candidate", "REF (95% over the noise runs)", "train loss", "noise loss"}};
  if (result.test_rows > 0)
    rows[0].insert(rows[0].end(),
                   {"test loss", result.task == Task::classify ? "test accuracy" : "test R²"});
  for (const CandidateRef& candidate : result.candidates) {
    auto& row = rows.emplace_back(std::vector{name_of(candidate.recipe)});
    row.push_back(candidate.diverged()
                      ? "diverged"
                      : with_interval(candidate.ref.ref, candidate.ref.ref_interval));
    if (candidate.diverged()) continue;
    row.insert(row.end(), {brief(candidate.real.losses.back()), brief(candidate.ref.noise_loss)});
    if (result.test_rows > 0)
      row.insert(row.end(), {brief(candidate.test_loss), brief(1 - candidate.test_error)});
  }
  return aligned(rows);
}

}  // namespace

Options TrainingRequest::options() {
  const Domain counts = Domain::counts(1, 1e12);
  return columns.options() +
         Options{
             {"--model", "MODEL", "linear, logistic or mlp:64,64 (default: linear or logistic)",
              &models},
             {"--task", "classify|regress", "Default: classify a text or two-valued target", &task},
             {"--lr", "X,...", "Learning rates (default: a safe one, or 0.001 with adam)", &rates,
              Domain::above(0)},
             {"--epochs", "N,...", "Passes over the rows (default 500, or 100 for an mlp)", &epochs,
              counts},
             {"--batch", "N,...", "Rows in a step (default: all, or 64 for an mlp)", &batches,
              counts},
             {"--optimizer", "sgd|adam", "Default: sgd, or adam for an mlp", &optimizer},
             {"--noise-repeats", "N", "Trainings on random labels (default 5)", &noise_repeats,
              Domain::counts(1, 1e5)},
             {"--holdout", "PART", "Keep this part of the rows out, to score the candidates",
              &holdout, Domain{.range = unit_interval, .open_above = true}},
             {"--label-noise", "PART", "Replace this part of the training labels by random ones",
              &label_noise, Domain::from(0, 1)}};
}

RefResult ref_of_table(const RefRequest& request, Run& run) {
  TableOptions options = options_of(request.training);
  options.seed = request.seed_or_default();
  options.progress = run.context().sink();
  const Stopwatch loading;
  const Dataset data = load_dataset(request.files.at(0), request.training.columns, run);
  const double load_seconds = loading.seconds();
  run.start();
  TableRef result = ref_from_table(data, options);
  const CandidateRef& best = result.candidates[0];
  if (best.diverged())
    fail("training diverges{}; lower --lr",
         result.candidates.size() > 1 ? " for every candidate" : "");

  const bool classes = result.task == Task::classify;
  Json body = candidate_json(best, result);
  body.update({{"finding", describe_ref(best.ref)},
               {"task", classes ? "classify" : "regress"},
               {"rows", data.rows},
               {"train_rows", result.train_rows},
               {"test_rows", result.test_rows},
               {"time_unit", "epoch"},
               {"load_seconds", load_seconds}});
  for (const CandidateRef& candidate : result.candidates)
    body["candidates"].push_back(candidate_json(candidate, result));
  std::string text = fmt::format(
      "{} '{}' from {}, on {}{}\n\n{}\n{}", classes ? "Classifying" : "Regressing",
      data.target_name, counted(data.features.size(), "feature"), counted(result.train_rows, "row"),
      !classes && !options.task && data.classes.levels.size() - 1 < 20
          ? " (--task classify would take it as classes)"
          : "",
      candidate_table(result), wrapped(body["finding"]));
  if (const auto ranking = holdout_ranking(result)) {
    body["ranking"] = ranking_json(*ranking);
    text += wrapped(body["ranking"]["finding"]);
  }
  return {run.finish(body, text), std::move(result)};
}

}  // namespace genbound::commands
