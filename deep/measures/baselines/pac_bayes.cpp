#include "deep/measures/flatness.hpp"
#include "deep/measures/ingredients.hpp"

namespace genbound::deep {

std::vector<Measure> pac_bayes_measures(const Ingredients& of) {
  // Weights that are not finite have no flatness, for the reason that they have no norm.
  const Flatness flatness = of.w_is_finite ? flatness_of(of.network, of.w, of.scores, of.inputs)
                                           : Flatness{of.squared_norm, of.squared_norm};
  const double omega = of.sum_over_weights([](std::size_t /*j*/) { return 1; });
  // In both, r2 is ‖r‖²: the squared distance from the prior's mean.
  const auto bound = [&](double r2, double sigma) {
    return r2 / (4 * square(sigma)) + std::log(of.m / sigma) + 10;
  };
  // It takes the distance only to be undefined without w₀.
  const auto magnitude_bound = [&](double r2, double sigma, double /*distance*/) {
    const double prior = square(magnitude_epsilon) + (square(sigma) + 1) * r2 / omega;
    const double sum = of.sum_over_weights([&](std::size_t j) {
      const double moved = double{of.w[j]} - of.w0[j];
      return std::log(prior / (square(magnitude_epsilon) + square(sigma * moved)));
    });
    return sum / 4 + std::log(of.m / sigma) + 10;
  };
  const auto inverse_square = [](double sigma) { return 1 / square(sigma); };

  const Quantity& distance = of.squared_distance;
  const Quantity& sigma_m = flatness.magnitude_sigma;
  return {of.scaled("pb_i", given(bound, distance, flatness.sigma)),
          of.scaled("pb_o", given(bound, of.squared_norm, flatness.sigma)),
          of.scaled("pb_flatness", given(inverse_square, flatness.sigma)),
          of.scaled("pb_m_i", given(magnitude_bound, distance, sigma_m, distance)),
          of.scaled("pb_m_o", given(magnitude_bound, of.squared_norm, sigma_m, distance)),
          of.scaled("pb_m_flatness", given(inverse_square, sigma_m))};
}

}  // namespace genbound::deep
