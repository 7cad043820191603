#include "measure/table/design.hpp"

#include "theory/eigenvalues.hpp"

namespace genbound {

Design Design::select(std::span<const Eigen::Index> rows) const {
  if (!sparse_) return Design(dense_(Eigen::indexing::all, rows));
  SparseFeatures chosen{{features(), std::ssize(rows)}, sparse_->centre};
  for (Eigen::Index at = 0; const Eigen::Index row : rows)
    chosen.entries.col(at++) = sparse_->entries.col(row);
  return Design(std::move(chosen));
}

double Design::squared_spectral_norm() const {
  return sparse_ ? sparse_->squared_spectral_norm() : genbound::squared_spectral_norm(dense_);
}

void Design::Piece::multiply(const Rows& weights, Eigen::MatrixXd& out) const {
  if (const auto& x = design.sparse_) {
    out.noalias() = weights * x->entries.middleCols(first, count);
    out.colwise() -= (weights * x->centre).eval();
  } else {
    out.noalias() = weights * Rows(design.dense_.middleCols(first, count));
  }
}

void Design::Piece::accumulate(const Eigen::MatrixXd& errors,
                               Eigen::Ref<Eigen::MatrixXd> sum) const {
  if (const auto& x = design.sparse_) {
    sum.noalias() += errors * x->entries.middleCols(first, count).transpose();
    sum.noalias() -= errors.rowwise().sum().eval() * x->centre.transpose();
  } else {
    sum.noalias() += errors * Rows(design.dense_.middleCols(first, count)).transpose();
  }
}

}  // namespace genbound
