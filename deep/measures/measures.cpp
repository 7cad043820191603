#include "deep/measures/measures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "base/threads.hpp"
#include "deep/measures/flatness.hpp"
#include "deep/measures/folding.hpp"
#include "deep/measures/path_norm.hpp"
#include "deep/measures/spectral_norm.hpp"

namespace genbound::deep {
namespace {

double square(double x) {
  return x * x;
}

bool all_finite(const std::vector<float>& values) {
  return std::all_of(values.begin(), values.end(), [](float x) { return std::isfinite(x); });
}

/// A formula's value, or the first reason that one of its arguments is undefined.
template <class Formula, class... Arguments>
Quantity given(const Formula& formula, const Arguments&... arguments) {
  for (const Quantity& argument : {arguments...}) {
    if (std::isnan(argument.value)) return argument;
  }
  return {formula(arguments.value...)};
}

/// Σⱼ term(j), over the places of the weights w.
template <class Term>
double sum_over(const std::vector<TensorSpec>& matrices, const Term& term) {
  double sum = 0;
  for (const TensorSpec& matrix : matrices) {
    for (std::size_t j = matrix.offset, end = j + matrix.size(); j < end; ++j) sum += term(j);
  }
  return sum;
}

/// γ, the ⌊m/10⌋-th smallest margin.
Quantity margin_of(std::vector<float> margins) {
  if (margins.size() < 10) return Quantity::unknown("the margin needs 10 training images or more");
  if (!all_finite(margins)) return Quantity::unknown("the logits are not all finite");
  const auto tenth = margins.begin() + static_cast<std::ptrdiff_t>(margins.size() / 10 - 1);
  std::nth_element(margins.begin(), tenth, margins.end());
  if (*tenth > 0) return {*tenth};
  return Quantity::unknown(fmt::format(
      "the margin, {}, is not positive: the training accuracy is not above 90%", brief(*tenth)));
}

/// Σᵢ ln‖Wᵢ‖₂²
Quantity log_spectral_product(const std::vector<TensorSpec>& matrices, const Weights& w) {
  std::vector<double> logs(matrices.size());
  parallel_for(matrices.size(),
               [&](std::size_t i) { logs[i] = std::log(squared_spectral_norm(matrices[i], w)); });
  for (std::size_t i = 0; i < logs.size(); ++i) {
    if (std::isinf(logs[i])) return Quantity::unknown(matrices[i].name + " is zero after folding");
  }
  return {std::accumulate(logs.begin(), logs.end(), 0.0)};
}

Quantity steps_until(double threshold, const MeasureInputs& inputs) {
  const std::vector<double>& losses = inputs.epoch_losses;
  if (losses.empty()) return Quantity::unknown("the losses during training are not known");
  const auto first =
      std::find_if(losses.begin(), losses.end(), [&](double loss) { return loss < threshold; });
  if (first == losses.end())
    return Quantity::unknown(fmt::format("no epoch's mean loss was below {}", threshold));
  return {static_cast<double>(first - losses.begin()) / inputs.batch};
}

/// What the formulas are made of.
struct Ingredients {
  /// ‖w‖² and ‖w − w₀‖².
  Quantity norm;
  Quantity distance;
  Quantity margin;
  Quantity log_spectral;
  Quantity paths;
  Flatness flatness;
};

Ingredients measure_network(Learner& learner, const Weights& w, const Weights& w0,
                            const MeasureInputs& inputs) {
  if (!all_finite(w)) {
    const Quantity none = Quantity::unknown("the weights are not all finite after folding");
    return {none, none, none, none, none, {none, none}};
  }
  const std::vector<TensorSpec> matrices = weight_matrices(learner.architecture());
  const Scores scores = inputs.scores != nullptr
                            ? *inputs.scores
                            : learner.evaluate(Split::train, first_examples(inputs.train_size));
  const auto moved = [&](std::size_t j) { return square(double{w[j]} - w0[j]); };
  return {.norm = {sum_over(matrices, [&](std::size_t j) { return square(w[j]); })},
          .distance = w0.empty() ? Quantity::unknown("the initial weights are not known")
                                 : Quantity{sum_over(matrices, moved)},
          .margin = margin_of(scores.margins),
          .log_spectral = log_spectral_product(matrices, w),
          .paths = {path_norm(learner.architecture(), w)},
          .flatness = flatness_of(learner, w, scores, inputs)};
}

}  // namespace

std::vector<Measure> baseline_measures(Learner& learner, const MeasureInputs& inputs) {
  const Architecture& architecture = learner.architecture();
  const Weights trained = learner.weights();
  const Weights w = folded(architecture, trained);
  const Weights w0 = inputs.initial != nullptr ? folded(architecture, *inputs.initial) : Weights();
  const Ingredients of = measure_network(learner, w, w0, inputs);
  learner.set_weights(trained);

  const std::vector<TensorSpec> matrices = weight_matrices(architecture);
  const auto m = static_cast<double>(inputs.train_size);
  const double omega = sum_over(matrices, [](std::size_t /*j*/) { return 1; });
  const auto root = [](double v) { return std::sqrt(v); };
  const auto inverse_square = [](double v) { return 1 / square(v); };
  const auto over_square = [](double v, double gamma) { return v / square(gamma); };
  const auto log_over_square = [](double v, double gamma) { return v - 2 * std::log(gamma); };
  // In both, r2 is ‖r‖²: the squared distance from the prior's mean.
  const auto pac_bayes = [&](double r2, double sigma) {
    return r2 / (4 * square(sigma)) + std::log(m / sigma) + 10;
  };
  const auto magnitude_pac_bayes = [&](double r2, double sigma, double /*distance*/) {
    const double prior = square(magnitude_epsilon) + (square(sigma) + 1) * r2 / omega;
    const double sum = sum_over(matrices, [&](std::size_t j) {
      return std::log(prior / (square(magnitude_epsilon) + square(sigma * (double{w[j]} - w0[j]))));
    });
    return sum / 4 + std::log(m / sigma) + 10;
  };

  const auto as_is = [](const char* name, const Quantity& v) {
    if (!v.reason.empty() || std::isfinite(v.value)) return Measure{name, v.value, v.reason};
    return Measure{name, NAN, "its formula has no finite real value for these weights"};
  };
  const auto scaled = [&](const char* name, const Quantity& v) {
    return as_is(name, {std::sqrt(v.value / m), v.reason});
  };
  const auto log_scaled = [&](const char* name, const Quantity& v) {
    return as_is(name, {(v.value - std::log(m)) / 2, v.reason});
  };
  const Quantity& sigma = of.flatness.sigma;
  const Quantity& sigma_m = of.flatness.magnitude_sigma;
  return {scaled("l2_norm", given(root, of.norm)),
          scaled("l2_dist", given(root, of.distance)),
          scaled("f_norm", of.norm),
          scaled("f_dist", of.distance),
          scaled("inv_margin", given(inverse_square, of.margin)),
          log_scaled("spectral", of.log_spectral),
          log_scaled("spectral_margin", given(log_over_square, of.log_spectral, of.margin)),
          scaled("path_norm", of.paths),
          scaled("path_norm_margin", given(over_square, of.paths, of.margin)),
          scaled("pb_i", given(pac_bayes, of.distance, sigma)),
          scaled("pb_o", given(pac_bayes, of.norm, sigma)),
          scaled("pb_flatness", given(inverse_square, sigma)),
          scaled("pb_m_i", given(magnitude_pac_bayes, of.distance, sigma_m, of.distance)),
          scaled("pb_m_o", given(magnitude_pac_bayes, of.norm, sigma_m, of.distance)),
          scaled("pb_m_flatness", given(inverse_square, sigma_m)),
          as_is("steps_1", steps_until(1, inputs)),
          as_is("steps_1_5", steps_until(1.5, inputs))};
}

}  // namespace genbound::deep
