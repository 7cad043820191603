#pragma once

#include <array>
#include <cmath>

namespace genbound {

/// Tests a declared limit σ² on a variance. For two independent values, (x − x′)²/2σ² has a mean of
/// at most 1 if the limit is true. Bets that it is more can then multiply their stake by 1/δ only
/// with probability δ, however long they go on and however heavy the tails.
class VarianceTest {
 public:
  /// The chance that a true limit is ever refused.
  static constexpr double false_alarm = 1e-4;

  /// `distance` is |x − x′|/σ, for a fresh pair.
  void add(double distance) {
    for (std::size_t k = 0; k < bets.size(); ++k)
      log_wealth_[k] += std::log1p(bets[k] * (distance * distance / 2 - 1));
  }

  void merge(const VarianceTest& other) {
    for (std::size_t k = 0; k < bets.size(); ++k) log_wealth_[k] += other.log_wealth_[k];
  }

  bool is_contradicted() const {
    double wealth = 0;
    for (const double log_wealth : log_wealth_) wealth += std::exp(log_wealth) / bets.size();
    return wealth >= 1 / false_alarm;
  }

 private:
  static constexpr std::array bets = {0x1p-2, 0x1p-5, 0x1p-8, 0x1p-11};
  std::array<double, bets.size()> log_wealth_{};
};

}  // namespace genbound
