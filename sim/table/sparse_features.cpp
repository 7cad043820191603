#include "sim/table/sparse_features.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/random.hpp"
#include "theory/eigenvalues.hpp"

namespace genbound {

Eigen::VectorXd SparseFeatures::times(const Eigen::Ref<const Eigen::VectorXd>& weights) const {
  return (entries.transpose() * weights).array() - centre.dot(weights);
}

Eigen::VectorXd SparseFeatures::sum_by(const Eigen::VectorXd& weights) const {
  return entries * weights - centre * weights.sum();
}

// Conjugate gradients from 0 stay in the span of the rows, and so end at the shortest fit.
Eigen::VectorXd SparseFeatures::least_squares(const Eigen::VectorXd& y) const {
  Eigen::VectorXd fit = Eigen::VectorXd::Zero(features());
  Eigen::VectorXd residuals = y;
  Eigen::VectorXd direction = sum_by(residuals);
  double slope = direction.squaredNorm();
  const double flat = 1e-26 * entries.squaredNorm() * y.squaredNorm();
  for (Eigen::Index step = 0; slope > flat && step < 20 * features(); ++step) {
    const Eigen::VectorXd change = times(direction);
    const double length = slope / change.squaredNorm();
    fit += length * direction;
    residuals -= length * change;
    const Eigen::VectorXd gradient = sum_by(residuals);
    direction = gradient + gradient.squaredNorm() / slope * direction;
    slope = gradient.squaredNorm();
  }
  return fit;
}

// By Lanczos's method, since the Gram matrix would take the cube of the features.
double SparseFeatures::squared_spectral_norm() const {
  const Eigen::Index steps = std::min<Eigen::Index>(features(), 100);
  Eigen::MatrixXd tridiagonal = Eigen::MatrixXd::Zero(steps, steps);
  Draws draws({}, 0);
  Eigen::VectorXd axis = Eigen::VectorXd::Zero(features());
  for (double& entry : axis) entry = draws.normal();
  axis.normalize();
  Eigen::VectorXd previous = Eigen::VectorXd::Zero(features());
  for (Eigen::Index k = 0; k < steps; ++k) {
    Eigen::VectorXd next = sum_by(times(axis)) - previous;
    tridiagonal(k, k) = next.dot(axis);
    next -= tridiagonal(k, k) * axis;
    const double length = next.norm();
    if (k + 1 == steps || length <= 1e-10 * tridiagonal(0, 0)) break;
    tridiagonal(k + 1, k) = tridiagonal(k, k + 1) = length;
    previous = length * axis;
    axis = next / length;
  }
  return eigensystem(tridiagonal).values.maxCoeff();
}

bool is_sparse(const Dataset& data) {
  return std::any_of(data.features.begin(), data.features.end(),
                     [](const Feature& feature) { return feature.is_sparse(); });
}

SparseFeatures sparse_features(const Dataset& data, std::span<const Eigen::Index> rows,
                               std::span<const Eigen::Index> basis) {
  const auto places_of = [&](std::span<const Eigen::Index> chosen) {
    std::vector<Eigen::Index> places(data.rows, -1);
    for (Eigen::Index place = 0; const Eigen::Index row : chosen)
      places[static_cast<std::size_t>(row)] = place++;
    return places;
  };
  const std::vector<Eigen::Index> place = places_of(rows);
  const std::vector<Eigen::Index> place_in_basis = places_of(basis);
  const auto size = static_cast<double>(basis.size());
  SparseFeatures x{{std::ssize(data.features), std::ssize(rows)},
                   Eigen::VectorXd::Zero(std::ssize(data.features))};
  std::vector<Eigen::Triplet<double, Eigen::Index>> entries;
  for (Eigen::Index f = 0; f < x.features(); ++f) {
    const Feature& feature = data.features[static_cast<std::size_t>(f)];
    if (feature.is_sparse()) {
      double share = 0;
      for (const std::size_t row : feature.ones) share += place_in_basis[row] >= 0 ? 1 : 0;
      share /= size;
      const double scale = share > 0 && share < 1 ? 1 / std::sqrt(share * (1 - share)) : 1;
      x.centre[f] = scale * share;
      for (const std::size_t row : feature.ones) {
        if (place[row] >= 0) entries.emplace_back(f, place[row], scale);
      }
      continue;
    }
    // Numbers are centred at once, which keeps the digits of those that lie far from 0.
    const auto values = Eigen::ArrayXd::Map(feature.values.data(), std::ssize(feature.values));
    const double mean = values(basis).mean();
    const double variance = (values(basis) - mean).square().mean();
    if (!std::isfinite(variance)) fail("{}: some values are too large to square", data.source);
    const double scale = variance > 0 ? 1 / std::sqrt(variance) : 1;
    for (Eigen::Index at = 0; const Eigen::Index row : rows)
      entries.emplace_back(f, at++, scale * (values[row] - mean));
  }
  x.entries.setFromTriplets(entries.begin(), entries.end());
  return x;
}

}  // namespace genbound
