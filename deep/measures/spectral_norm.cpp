#include "deep/measures/spectral_norm.hpp"

#include "theory/eigenvalues.hpp"

namespace genbound::deep {

double squared_spectral_norm(const TensorSpec& tensor, const Weights& weights) {
  const Eigen::Index outputs = tensor.shape[0];
  const Eigen::Index rest = static_cast<Eigen::Index>(tensor.size()) / outputs;
  return genbound::squared_spectral_norm(
      Eigen::MatrixXf::Map(&weights[tensor.offset], rest, outputs).cast<double>());
}

}  // namespace genbound::deep
