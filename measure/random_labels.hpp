#pragma once

#include <cmath>
#include <optional>

#include "base/random.hpp"
#include "base/text.hpp"

namespace genbound {

/// A training that gets this share of its random labels right has memorised them.
inline constexpr double memorised_accuracy = 0.99;

/// For the labels of a run on noise, counted from 1.
inline Draws noise_draws(std::uint64_t seed, std::size_t run) {
  return {{seed, stable_hash("noise labels")}, run};
}

/// With this chance, a label: a uniform class, or without classes a standard Gaussian. It draws as
/// much either way, so a higher chance replaces a superset of the labels.
inline std::optional<double> random_label(std::size_t classes, double chance, Draws& draws) {
  const bool chosen = draws.uniform() < chance;
  const double label =
      classes == 0 ? draws.normal() : std::floor(draws.uniform() * static_cast<double>(classes));
  return chosen ? std::optional(label) : std::nullopt;
}

}  // namespace genbound
