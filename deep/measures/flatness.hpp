#pragma once

#include "deep/measures/measures.hpp"
#include "deep/measures/quantity.hpp"

namespace genbound::deep {

/// The ε of the magnitude-aware perturbation.
inline constexpr double magnitude_epsilon = 1e-3;

/// How much Gaussian noise on every parameter moves the training accuracy by 0.05 ± 0.01.
struct Flatness {
  /// The noise's standard deviation is σ.
  Quantity sigma;
  /// That of a parameter w's noise is √(σ′²w² + ε²).
  Quantity magnitude_sigma;
};

/// `scores` are those of `weights` on the training images. The network is left with other weights.
Flatness flatness_of(Classifier& network, const Weights& weights, const Scores& scores,
                     const MeasureInputs& inputs);

}  // namespace genbound::deep
