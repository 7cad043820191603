#include "deep/measures/ingredients.hpp"

namespace genbound::deep {

std::vector<Measure> norm_measures(const Ingredients& of) {
  const auto root = [](double v) { return std::sqrt(v); };
  return {of.scaled("l2_norm", given(root, of.squared_norm)),
          of.scaled("l2_dist", given(root, of.squared_distance)),
          of.scaled("f_norm", of.squared_norm), of.scaled("f_dist", of.squared_distance)};
}

}  // namespace genbound::deep
