#include "theory/ref_complexity.hpp"

#include "theory/confidence.hpp"

namespace genbound {
namespace {

/// numerator/E[values], whose denominator is known to be positive.
Interval ratio_interval(double numerator, const Moments& values) {
  const Interval mean = confidence::student(values, 0.05);
  if (!mean.bounded() || std::isnan(numerator)) return {};
  return {numerator / mean.hi, mean.lo > 0 ? numerator / mean.lo : infinity};
}

}  // namespace

RefComplexity ref_complexity(LossChange real, std::span<const LossChange> noise) {
  std::vector<double> ratios;
  std::vector<double> finals;
  for (const LossChange& run : noise) {
    ratios.push_back(run.final / run.initial);
    finals.push_back(run.final);
  }
  const Moments ratio = Moments::of(ratios);
  const Moments loss = Moments::of(finals);
  const double r = real.final / real.initial;
  return {.ref = r / ratio.mean,
          .no_noise = r,
          .no_signal = 1 / ratio.mean,
          .no_init = real.final / loss.mean,
          .noise_loss = loss.mean,
          .ref_interval = ratio_interval(r, ratio),
          .no_init_interval = ratio_interval(real.final, loss)};
}

}  // namespace genbound
