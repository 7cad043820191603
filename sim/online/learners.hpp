#pragma once

#include <functional>
#include <string_view>

#include "sim/online/world.hpp"

namespace genbound::online {

/// A classifier, as its label for each cell.
using Labels = AlignedVector<std::int32_t>;

/// Empirical risk minimisation under 0-1 loss, over a class fixed beforehand.
struct Learner {
  /// The class has base^exponent members.
  struct {
    double base;
    double exponent = 1;
  } hypotheses;
  /// Rough nanoseconds for a fit.
  double cost;
  /// `scratch` belongs to the calling thread.
  std::function<void(const Counts& sample, Labels& model, std::vector<std::int32_t>& scratch)> fit;
};

/// `fixed`, `table` or `threshold`; the last is a decision stump if the world is a table's.
/// The learner refers to `world`, which must outlive it.
Learner make_learner(std::string_view name, const World& world, const Classification* table);

}  // namespace genbound::online
