#include <regex>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/inputs.hpp"
#include "cli/ref.hpp"
#include "cli/ref_output.hpp"
#include "measure/table/table_ref.hpp"
#include "theory/correlation.hpp"

namespace genbound::cli {
namespace {

std::vector<std::size_t> counts(const Arguments& arguments, const std::string& option) {
  const std::vector<double> values = arguments.numbers(option, Domain::counts(1, 1e12));
  return {values.begin(), values.end()};
}

TableOptions options_of(const Arguments& arguments) {
  TableOptions options{
      .rates = arguments.numbers("--lr", Domain::above(0)),
      .epochs = counts(arguments, "--epochs"),
      .batches = counts(arguments, "--batch"),
      .noise_repeats =
          static_cast<std::size_t>(arguments.number("--noise-repeats", 5, Domain::counts(1, 1e5))),
      .holdout = arguments.number("--holdout", 0, {.range = unit_interval, .open_above = true}),
      .label_noise = arguments.number("--label-noise", 0, Domain::from(0, 1)),
      .seed = arguments.seed()};
  if (arguments.has("--task"))
    options.task = arguments.choice("--task", {"classify", "regress"}) == "classify"
                       ? Task::classify
                       : Task::regress;
  if (arguments.has("--optimizer"))
    options.adam = arguments.choice("--optimizer", {"sgd", "adam"}) == "adam";
  const std::regex between_models(", *(?=[a-zA-Z])");
  for (const std::string& list : arguments.list("--model")) {
    for (std::sregex_token_iterator name(list.begin(), list.end(), between_models, -1), end;
         name != end; ++name) {
      options.models.push_back(Model::named(*name));
    }
  }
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

/// How well REF, and the training loss, order the candidates as the holdout does.
Json ranking_json(const TableRef& result) {
  std::vector<double> ref;
  std::vector<double> train;
  std::vector<double> test;
  for (const CandidateRef& candidate : result.candidates) {
    if (!std::isfinite(candidate.ref.ref + candidate.test_error)) continue;
    ref.push_back(candidate.ref.ref);
    train.push_back(candidate.real.losses.back());
    test.push_back(candidate.test_error);
  }
  if (test.size() < 2) return nullptr;
  const auto place =
      std::count_if(test.begin(), test.end(), [&](double error) { return error < test[0]; }) + 1;
  Json json{{"holdout_place_of_best", place}};
  put_number(json, "ref_kendall", kendall(ref, test), "the candidates all tie");
  put_number(json, "train_loss_kendall", kendall(train, test), "the candidates all tie");
  json["finding"] = fmt::format(
      "REF's choice takes place {} of {} on the holdout. Kendall's τ with the holdout's order is "
      "{} for REF, and {} for the training loss alone (1 is the same order).",
      place, test.size(), brief(kendall(ref, test)), brief(kendall(train, test)));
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

std::vector<Option> table_options() {
  return column_options() +
         std::vector<Option>{
             {"--model", "MODEL", "linear, logistic or mlp:64,64 (default: linear or logistic)",
              true},
             {"--task", "classify|regress", "Default: classify a text or two-valued target"},
             {"--lr", "X,...", "Learning rates (default: a safe one, or 0.001 with adam)", true},
             {"--epochs", "N,...", "Passes over the rows (default 500, or 100 for an mlp)", true},
             {"--batch", "N,...", "Rows in a step (default: all, or 64 for an mlp)", true},
             {"--optimizer", "sgd|adam", "Default: sgd, or adam for an mlp"},
             {"--noise-repeats", "N", "Trainings on random labels (default 5)"},
             {"--holdout", "PART", "Keep this part of the rows out, to score the candidates"},
             {"--label-noise", "PART", "Replace this part of the training labels by random ones"}};
}

ExitCode ref_of_table(const Arguments& arguments) {
  Run run("ref", arguments);
  TableOptions options = options_of(arguments);
  const Stopwatch loading;
  const Dataset data = load_dataset("FILE", arguments, run);
  const double load_seconds = loading.seconds();
  run.start();
  const TableRef result = [&] {
    ProgressLine progress;
    options.progress = progress.sink();
    return ref_from_table(data, options);
  }();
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
  if (const Json ranking = ranking_json(result); !ranking.is_null()) {
    body["ranking"] = ranking;
    text += wrapped(ranking["finding"]);
  }
  run.finish(body, text);
  return done;
}

}  // namespace genbound::cli
