// Adaptive sharpness: Kwon, Kim, Park and Choi (2021), "ASAM", with the element-wise T = |w|.

#include <algorithm>
#include <numeric>

#include "deep/measures/ingredients.hpp"

namespace genbound::deep {
namespace {

constexpr double ascent_radius = 0.5;
/// The sharpness depends on the size of a batch, so that must not be the training's.
constexpr std::size_t ascent_batch = 32;
constexpr std::size_t most_ascents = 64;

/// L(w + ε) − L(w) on one batch, where ε = ρ·T²∇L / ‖T∇L‖.
double rise_on(const Classifier::Examples& batch, Classifier& network) {
  Weights w = network.trained_weights();
  const auto [loss, gradient] = network.slope_on(batch, w);
  double squared_norm = 0;
  for (std::size_t j = 0; j < gradient.size(); ++j)
    squared_norm += square(double{w[j]} * gradient[j]);
  if (squared_norm == 0) return 0;
  const double step = ascent_radius / std::sqrt(squared_norm);
  for (std::size_t j = 0; j < gradient.size(); ++j)
    w[j] += static_cast<float>(step * square(w[j]) * gradient[j]);
  return network.loss_on(batch, w) - loss;
}

Quantity adaptive_sharpness(Classifier& network, std::size_t train_size) {
  Classifier::Examples batch(std::min(ascent_batch, train_size));
  const std::size_t ascents = std::min(most_ascents, train_size / batch.size());
  double sum = 0;
  for (std::size_t b = 0; b < ascents; ++b) {
    std::iota(batch.begin(), batch.end(), static_cast<std::int32_t>(b * batch.size()));
    sum += rise_on(batch, network);
  }
  if (!std::isfinite(sum)) return Quantity::unknown("a loss or a gradient is not finite");
  return {sum / static_cast<double>(ascents)};
}

}  // namespace

std::vector<Measure> sharpness_measures(const Ingredients& of) {
  const Quantity sharpness =
      of.from_weights([&] { return adaptive_sharpness(of.network, of.inputs.train_size); });
  return {{"asam_sharpness", sharpness.value, sharpness.reason}};
}

}  // namespace genbound::deep
