#include "deep/measures/ingredients.hpp"
#include "deep/measures/path_norm.hpp"

namespace genbound::deep {

std::vector<Measure> path_measures(const Ingredients& of) {
  const Quantity paths =
      of.from_weights([&] { return Quantity{path_norm(of.learner.architecture(), of.w)}; });
  const auto over_squared_margin = [](double v, double gamma) { return v / square(gamma); };
  return {of.scaled("path_norm", paths),
          of.scaled("path_norm_margin", given(over_squared_margin, paths, of.margin))};
}

}  // namespace genbound::deep
