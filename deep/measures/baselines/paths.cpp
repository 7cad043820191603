#include "deep/measures/ingredients.hpp"

namespace genbound::deep {

std::vector<Measure> path_measures(const Ingredients& of) {
  const Quantity paths = of.from_weights([&] { return of.network.path_sum(of.w); });
  const auto over_squared_margin = [](double v, double gamma) { return v / square(gamma); };
  return {of.scaled("path_norm", paths),
          of.scaled("path_norm_margin", given(over_squared_margin, paths, of.margin))};
}

}  // namespace genbound::deep
