#pragma once

#include <span>

#include "theory/interval.hpp"

namespace genbound {

/// A training's loss on its own labels, before and after. NaN where it is not known.
struct LossChange {
  double initial;
  double final;
};

/// Algorithm 1 of the REF paper. With r = final/initial on the real labels, and ρ the mean of that
/// ratio over the runs on random labels:
struct RefComplexity {
  double ref;        // r/ρ
  double no_noise;   // r
  double no_signal;  // 1/ρ
  double no_init;    // the final loss over the noise runs' mean final loss
  double noise_loss;
  /// 95% Student intervals over the noise runs, the real run being fixed. They need two runs.
  Interval ref_interval;
  Interval no_init_interval;

  /// Then REF is a ratio of two vanishing numbers (the paper's Appendix E).
  bool noise_is_memorised() const { return no_signal > 100; }
};

RefComplexity ref_complexity(LossChange real, std::span<const LossChange> noise);

}  // namespace genbound
