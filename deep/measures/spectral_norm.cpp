#include "deep/measures/spectral_norm.hpp"

#include <Eigen/Eigenvalues>

namespace genbound::deep {

// The smaller Gram matrix gives it to rounding. Power iteration would crawl here: the top singular
// values of a layer that is still near its random start lie close together.
double squared_spectral_norm(const TensorSpec& tensor, const Weights& weights) {
  const Eigen::Index outputs = tensor.shape[0];
  const Eigen::Index rest = static_cast<Eigen::Index>(tensor.size()) / outputs;
  Eigen::MatrixXd wide =
      Eigen::Map<const Eigen::MatrixXf>(&weights[tensor.offset], rest, outputs).cast<double>();
  if (rest > outputs) wide.transposeInPlace();
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(wide.rows(), wide.rows());
  gram.selfadjointView<Eigen::Lower>().rankUpdate(wide);
  return Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>(gram, Eigen::EigenvaluesOnly)
      .eigenvalues()
      .maxCoeff();
}

}  // namespace genbound::deep
