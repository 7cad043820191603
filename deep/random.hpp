#pragma once

#include <numbers>

#include "deep/formulas.hpp"

namespace genbound::deep {

/// What a stream of draws is for. The numbers are part of what a seed means: only append.
enum class Purpose {
  weights,
  shuffle,
  augment,
  dropout,
  label_noise,
  random_labels,
  perturbation,
  arrival
};

/// Draws on the host, the same in every release and on every machine.
class Random {
 public:
  Random(std::uint64_t seed, Purpose purpose, std::uint64_t stream = 0)
      : key_(draw(draw(seed, static_cast<std::uint64_t>(purpose)), stream)) {}

  std::uint64_t bits() { return draw(key_, drawn_++); }
  /// In (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }
  std::size_t below(std::size_t limit) { return bits() % limit; }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  template <class T>
  void shuffle(std::vector<T>& values) {
    for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[below(i)]);
  }

 private:
  std::uint64_t key_;
  std::uint64_t drawn_ = 0;
};

}  // namespace genbound::deep
