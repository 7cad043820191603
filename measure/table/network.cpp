#include "measure/table/network.hpp"

namespace genbound {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

void to_log_softmax(MatrixXd& scores) {
  scores.rowwise() -= scores.colwise().maxCoeff().eval();
  scores.rowwise() -= scores.array().exp().colwise().sum().log().matrix().eval();
}

}  // namespace

Network::Network(std::vector<Eigen::Index> widths, TrainingLoss loss)
    : widths_(std::move(widths)), loss_(loss), activations_(layers()) {
  for (std::size_t l = 0; l < layers(); ++l)
    offsets_.push_back(offsets_[l] + widths_[l + 1] * (widths_[l] + 1));
}

VectorXd Network::initial_parameters(Draws& draws) const {
  VectorXd parameters = VectorXd::Zero(offsets_.back());
  for (std::size_t l = 0; layers() > 1 && l < layers(); ++l) {
    for (Eigen::Index i = offsets_[l]; i < offsets_[l + 1]; ++i) {
      parameters[i] = (2 * draws.uniform() - 1) / std::sqrt(static_cast<double>(widths_[l]));
    }
  }
  return parameters;
}

const MatrixXd& Network::outputs(const VectorXd& parameters, const Design::Piece& x) {
  for (std::size_t l = 0; l < layers(); ++l) {
    const auto weights = layer(parameters, l);
    MatrixXd& out = activations_[l];
    if (l == 0) {
      x.multiply(weights.leftCols(widths_[l]), out);
    } else {
      out.noalias() = weights.leftCols(widths_[l]) * activations_[l - 1];
    }
    out.colwise() += weights.col(widths_[l]);
    if (l + 1 < layers()) out = out.cwiseMax(0);
  }
  return activations_.back();
}

double Network::loss(const VectorXd& parameters, const Design::Piece& x, const Rows& y) {
  outputs(parameters, x);
  MatrixXd& out = activations_.back();
  if (loss_ == TrainingLoss::squared) return (out - y).squaredNorm() / 2;
  to_log_softmax(out);
  return -out.cwiseProduct(y).sum();
}

void Network::add_gradient(const VectorXd& parameters, const Design::Piece& x, const Rows& y,
                           VectorXd& gradient) {
  MatrixXd error = outputs(parameters, x);
  if (loss_ == TrainingLoss::cross_entropy) {
    to_log_softmax(error);
    error = error.array().exp();
  }
  error -= y;
  for (std::size_t l = layers(); l-- > 0;) {
    auto change = layer(gradient, l);
    change.col(widths_[l]) += error.rowwise().sum();
    if (l == 0) return x.accumulate(error, change.leftCols(widths_[l]));
    const MatrixXd& input = activations_[l - 1];
    change.leftCols(widths_[l]).noalias() += error * input.transpose();
    const MatrixXd back = layer(parameters, l).leftCols(widths_[l]).transpose() * error;
    error = (input.array() > 0).select(back, 0);
  }
}

}  // namespace genbound
