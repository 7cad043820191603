#pragma once

#include <functional>

#include "deep/measures/measures.hpp"
#include "deep/measures/quantity.hpp"

namespace genbound::deep {

inline double square(double x) {
  return x * x;
}

/// What the baselines' formulas share. docs/measures.md defines the symbols.
struct Ingredients {
  /// It holds the trained weights. A baseline may leave it with others.
  Classifier& network;
  const MeasureInputs& inputs;
  /// The number of training images.
  double m;
  /// Both are folded. `w0` is empty if it is not known.
  Weights w;
  Weights w0;
  std::vector<TensorSpec> matrices;
  bool w_is_finite = false;
  /// Of the training images; empty unless w is finite.
  Scores scores = {};
  /// ‖w‖², ‖w − w₀‖² and γ.
  Quantity squared_norm = {};
  Quantity squared_distance = {};
  Quantity margin = {};

  /// Σⱼ term(j), over the places of the matrices in `w` and `w0`.
  template <class Term>
  double sum_over_weights(const Term& term) const {
    double sum = 0;
    for (const TensorSpec& matrix : matrices) {
      for (std::size_t j = matrix.offset, end = j + matrix.size(); j < end; ++j) sum += term(j);
    }
    return sum;
  }

  /// What `compute` gives, which is not called unless w is finite.
  Quantity from_weights(const std::function<Quantity()>& compute) const;

  /// √(v/m), as most measures are reported.
  Measure scaled(std::string name, const Quantity& v) const;
};

Ingredients ingredients_of(Classifier& network, const MeasureInputs& inputs);

}  // namespace genbound::deep
