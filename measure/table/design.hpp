#pragma once

#include <optional>

#include "sim/table/sparse_features.hpp"

namespace genbound {

/// Rows are the columns of these matrices.
using Rows = Eigen::Ref<const Eigen::MatrixXd>;

/// The rows that a network takes in, held densely or sparsely.
class Design {
 public:
  Design() = default;
  explicit Design(Eigen::MatrixXd dense) : dense_(std::move(dense)) {}
  explicit Design(SparseFeatures sparse) : sparse_(std::move(sparse)) {}

  Eigen::Index features() const { return sparse_ ? sparse_->features() : dense_.rows(); }
  Eigen::Index rows() const { return sparse_ ? sparse_->rows() : dense_.cols(); }

  Design select(std::span<const Eigen::Index> rows) const;
  double squared_spectral_norm() const;

  /// A run of its rows.
  struct Piece {
    const Design& design;
    Eigen::Index first;
    Eigen::Index count;

    /// out = weights·x
    void multiply(const Rows& weights, Eigen::MatrixXd& out) const;
    /// sum += errors·xᵀ
    void accumulate(const Eigen::MatrixXd& errors, Eigen::Ref<Eigen::MatrixXd> sum) const;
  };

 private:
  Eigen::MatrixXd dense_;
  std::optional<SparseFeatures> sparse_;
};

}  // namespace genbound
