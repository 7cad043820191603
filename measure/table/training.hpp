#pragma once

#include <functional>

#include "measure/curve.hpp"
#include "measure/table/network.hpp"
#include "measure/table/recipe.hpp"

namespace genbound {

struct Trained {
  Eigen::VectorXd parameters;
  /// The mean loss on all rows, before training and after some of the epochs, the last included.
  /// It ends early, in NaN, if training diverges.
  Curve curve;
};

/// Trains with a constant rate. The start and the order of the rows come from `draws` alone, so
/// runs on different labels can share them. `on_epoch` is called after each epoch.
Trained train(Network& network, const Recipe& recipe, const Design& x, const Eigen::MatrixXd& y,
              Draws draws, const std::function<void()>& on_epoch);

/// Calls `use(first, count)` for pieces of the rows that keep a network's activations small.
void in_pieces(Eigen::Index rows, const std::function<void(Eigen::Index, Eigen::Index)>& use);

/// 0..count−1 in random order.
std::vector<Eigen::Index> shuffled(Eigen::Index count, Draws& draws);

}  // namespace genbound
