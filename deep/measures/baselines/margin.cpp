#include "deep/measures/ingredients.hpp"

namespace genbound::deep {

std::vector<Measure> margin_measures(const Ingredients& of) {
  const auto inverse_square = [](double gamma) { return 1 / square(gamma); };
  return {of.scaled("inv_margin", given(inverse_square, of.margin))};
}

}  // namespace genbound::deep
