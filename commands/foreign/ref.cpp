#include "commands/foreign/ref.hpp"

#include <array>
#include <bit>

#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/ref_output.hpp"
#include "io/result_folder.hpp"

namespace genbound::commands {
namespace {

/// In the order of EstimatorLoss.
const std::array<std::string, 3> estimator_losses{"cross-entropy", "mse", "error-rate"};

std::optional<EstimatorLoss> estimator_loss_named(const Text& name) {
  if (!name) return std::nullopt;
  return static_cast<EstimatorLoss>(
      std::find(estimator_losses.begin(), estimator_losses.end(), *name) -
      estimator_losses.begin());
}

Json learner_json(const LearnerRef& result, const std::string& name) {
  const FitOutcome& real = result.fits[0];
  Json json{{"name", name}, {"diverged", false}};
  json.update(ref_json(result.ref, real.loss.final, "the loss on random labels reaches 0"));
  json["noise_memorised"] = result.noise_memorised;
  json["initial_loss"] = real.loss.initial;
  if (!std::isnan(real.accuracy)) json["train_accuracy"] = real.accuracy;
  for (const FitOutcome& fit : result.fits)
    json["curves"].push_back(curve_json({{0, 1}, {fit.loss.initial, fit.loss.final}}));
  return json;
}

/// Only its losses tell one training function from another, so they are part of what identifies
/// the run. Whether a folder's earlier result is this run's is then not known until the end.
class ForeignRefRun {
 public:
  ForeignRefRun(const ForeignRefRequest& request, const Trainee& trainee, const Context& context)
      : run_("ref", request, in_words(request, {"ref"}), context),
        trainee_(trainee),
        noise_{request.noise_repeats.value_or(NoiseRuns().repeats), request.seed_or_default(),
               context.sink()} {
    run_.result()["command"] = trainee.call;
    if (!request.out || !has_whole_result(*request.out)) run_.start();
  }

  const NoiseRuns& noise() const { return noise_; }

  ForeignRefResult finish(LearnerRef result, const std::string& loss_name,
                          const char* if_loss_rose) {
    const std::size_t rows = trainee_.labels.values.size();
    Json body = learner_json(result, trainee_.name);
    body["candidates"] = Json::array({body});
    body.update({{"finding", describe_ref(result.ref, result.noise_memorised, if_loss_rose)},
                 {"task", trainee_.labels.classes > 0 ? "classify" : "regress"},
                 {"loss", loss_name},
                 {"rows", rows},
                 {"train_rows", rows},
                 {"test_rows", 0},
                 {"time_unit", "before (0) and after (1) training"},
                 {"elapsed_seconds", run_.elapsed_seconds()}});
    const std::string text =
        fmt::format("{}, on {}, by {}\n\n{}", one_line(trainee_.name), counted(rows, "example"),
                    loss_name, wrapped(body["finding"]));
    identify_by_losses(result);
    return {run_.finish(body, text), std::move(result)};
  }

 private:
  void identify_by_losses(const LearnerRef& result) {
    run_.add_input(stable_hash(trainee_.name));
    for (const FitOutcome& fit : result.fits)
      run_.add_input(std::bit_cast<std::uint64_t>(fit.loss.final));
    try {
      run_.start();
    } catch (const InputError& refusal) {
      // Throwing would lose the trainings.
      run_.context().warn(fmt::format("the result is not saved: {}", refusal.what()));
      run_.start(Run::Saving::never);
    }
  }

  Run run_;
  const Trainee& trainee_;
  NoiseRuns noise_;
};

}  // namespace

Options ForeignRefRequest::options() {
  return Options{{"--noise-repeats", "N", "Trainings on random labels (default 5)", &noise_repeats,
                  Domain::counts(1, 1e5)},
                 {"--loss", join({estimator_losses.begin(), estimator_losses.end()}, "|"),
                  "Default: the first of these that the predictions allow", &loss}} +
         run_options();
}

ForeignRefResult execute(const ForeignRefRequest& request, const Trainee& trainee,
                         const Fitter& fit, const std::string& loss_name, const Context& context) {
  ForeignRefRun run(request, trainee, context);
  return run.finish(ref_from_learner(trainee.labels, fit, run.noise()), loss_name,
                    "try a lower learning rate, or name the loss that you train by");
}

ForeignRefResult execute(const ForeignRefRequest& request, const Trainee& trainee,
                         const ForeignEstimator& estimator, const Context& context) {
  ForeignRefRun run(request, trainee, context);
  EstimatorRef result = ref_from_estimator(trainee.labels, estimator,
                                           estimator_loss_named(request.loss), run.noise());
  if (result.fell_back) {
    context.warn(
        "the estimator gives a row's own label a probability of 0, so the cross-entropy is "
        "infinite, and the probabilities' squared error is used. Give the same --loss to "
        "estimators that you compare");
  }
  return run.finish(std::move(result.learner),
                    estimator_losses.at(static_cast<std::size_t>(result.loss)),
                    "the estimator does worse than knowing nothing, by this loss");
}

}  // namespace genbound::commands
