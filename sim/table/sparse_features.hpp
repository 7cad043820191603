#pragma once

#include <Eigen/SparseCore>
#include <span>

#include "sim/table/features.hpp"

namespace genbound {

/// Standardised features that are mostly indicators: the matrix entries − centre·1ᵀ, which is never
/// written out. It has a column for each row of the table.
struct SparseFeatures {
  Eigen::SparseMatrix<double, Eigen::ColMajor, Eigen::Index> entries;
  Eigen::VectorXd centre;

  Eigen::Index features() const { return entries.rows(); }
  Eigen::Index rows() const { return entries.cols(); }

  /// Each row's product with the weights.
  Eigen::VectorXd times(const Eigen::Ref<const Eigen::VectorXd>& weights) const;
  /// The sum of the rows, with these weights.
  Eigen::VectorXd sum_by(const Eigen::VectorXd& weights) const;

  /// The shortest θ that minimises ‖times(θ) − y‖.
  Eigen::VectorXd least_squares(const Eigen::VectorXd& y) const;
  /// The largest squared singular value, to about six digits.
  double squared_spectral_norm() const;
};

bool is_sparse(const Dataset& data);

/// These rows of the data, scaled so that each feature has mean 0 and variance 1 on the rows
/// `basis`. One that is constant there stays unscaled.
SparseFeatures sparse_features(const Dataset& data, std::span<const Eigen::Index> rows,
                               std::span<const Eigen::Index> basis);

}  // namespace genbound
