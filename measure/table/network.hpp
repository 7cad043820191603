#pragma once

#include <Eigen/Core>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "measure/table/design.hpp"

namespace genbound {

enum class TrainingLoss {
  /// ½‖f(x) − y‖²
  squared,
  /// −ln softmax(f(x))_y, with y one-hot
  cross_entropy,
};

/// Affine layers with ReLU between them. Its parameters are one vector that the caller holds.
class Network {
 public:
  /// `widths` runs from the inputs to the outputs.
  Network(std::vector<Eigen::Index> widths, TrainingLoss loss);

  /// Zero for a single layer. Otherwise uniform on ±1/√inputs, as PyTorch starts its layers.
  Eigen::VectorXd initial_parameters(Draws& draws) const;

  const Eigen::MatrixXd& outputs(const Eigen::VectorXd& parameters, const Design::Piece& x);
  /// Summed over the rows.
  double loss(const Eigen::VectorXd& parameters, const Design::Piece& x, const Rows& y);
  /// Adds the gradient of that sum.
  void add_gradient(const Eigen::VectorXd& parameters, const Design::Piece& x, const Rows& y,
                    Eigen::VectorXd& gradient);

 private:
  std::size_t layers() const { return widths_.size() - 1; }
  /// A layer's weights, with its biases as one more column.
  template <class Vector>
  auto layer(Vector& parameters, std::size_t index) const {
    return Eigen::MatrixXd::Map(parameters.data() + offsets_[index], widths_[index + 1],
                                widths_[index] + 1);
  }

  std::vector<Eigen::Index> widths_;
  std::vector<Eigen::Index> offsets_{0};
  TrainingLoss loss_;
  std::vector<Eigen::MatrixXd> activations_;
};

}  // namespace genbound
