#include "measure/foreign/learner_ref.hpp"

#include "base/error.hpp"
#include "measure/random_labels.hpp"
#include "theory/moments.hpp"

namespace genbound {
namespace {

void require_something_to_learn(const TrainingLabels& labels) {
  if (labels.values.size() < 2) fail("REF needs two examples or more");
  for (std::size_t i = 0; i < labels.values.size(); ++i) {
    if (!std::isfinite(labels.values[i])) fail("label {} is {}", i, labels.values[i]);
  }
  const Moments moments = Moments::of(labels.values);
  if (moments.min == moments.max) fail("the labels are all the same");
  if (!std::isfinite(moments.squared_deviations)) fail("some labels are too large to square");
}

std::vector<double> noise_like(const TrainingLabels& real, Draws draws) {
  const Moments moments = Moments::of(real.values);
  const double deviation = std::sqrt(moments.squared_deviations / moments.count);
  std::vector<double> labels(real.values.size());
  for (double& label : labels) {
    label = random_label(real.classes, 1, draws).value();
    if (real.classes == 0) label = moments.mean + deviation * label;
  }
  return labels;
}

void require_usable_losses(const LossChange& loss, std::size_t run) {
  const std::string labels =
      run == 0 ? "the real labels" : fmt::format("the random labels of run {}", run);
  if (!std::isfinite(loss.initial) || loss.initial <= 0) {
    fail("the loss on {} is {} before training, and REF needs a positive number", labels,
         brief(loss.initial));
  }
  if (!std::isfinite(loss.final))
    fail("the training on {} diverged: its loss is not finite", labels);
  if (loss.final < 0) {
    fail("the loss on {} ends at {}, and REF needs one that cannot be negative", labels,
         brief(loss.final));
  }
}

/// An untrained batch norm can make the initial loss a thousand times chance, so only the batch's
/// can tell whether the loss has vanished.
bool memorises_noise(std::span<const FitOutcome> fits) {
  std::vector<LossChange> losses;
  for (const FitOutcome& fit : fits) {
    const double initial = fit.batch_initial_loss;
    losses.push_back({std::isnan(initial) ? fit.loss.initial : initial, fit.loss.final});
  }
  return ref_complexity(losses[0], std::span(losses).subspan(1)).noise_is_memorised() ||
         std::all_of(fits.begin() + 1, fits.end(),
                     [](const FitOutcome& fit) { return fit.accuracy >= memorised_accuracy; });
}

}  // namespace

LearnerRef ref_from_learner(const TrainingLabels& real, const Fitter& fit, const NoiseRuns& runs) {
  require_something_to_learn(real);
  std::vector<FitOutcome> fits;
  for (std::size_t run = 0; run <= runs.repeats; ++run) {
    if (runs.progress)
      runs.progress("training", static_cast<double>(run) / static_cast<double>(runs.repeats + 1));
    fits.push_back(
        fit(run == 0 ? real.values : noise_like(real, noise_draws(runs.seed, run)), run));
    require_usable_losses(fits.back().loss, run);
  }
  return ref_from_fits(std::move(fits));
}

LearnerRef ref_from_fits(std::vector<FitOutcome> fits) {
  std::vector<LossChange> losses(fits.size());
  std::transform(fits.begin(), fits.end(), losses.begin(),
                 [](const FitOutcome& fit) { return fit.loss; });
  const bool memorised = memorises_noise(fits);
  return {std::move(fits), ref_complexity(losses.at(0), std::span(losses).subspan(1)), memorised};
}

}  // namespace genbound
