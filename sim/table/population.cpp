#include "sim/table/population.hpp"

#include <numeric>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "sim/table/sparse_features.hpp"
#include "theory/eigenvalues.hpp"

namespace genbound {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Collinear features leave axes with under this share of the largest variance. The shortest fit
/// is 0 on them.
constexpr double empty_axis = 1e-12;

VectorXd centred(const std::vector<double>& values) {
  const auto column = VectorXd::Map(values.data(), static_cast<Index>(values.size()));
  return column.array() - column.mean();
}

template <class Matrix>
std::vector<double> entries(const Matrix& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

std::vector<double> numeric_target(const Dataset& data) {
  if (!data.target.empty()) return data.target;
  if (data.classes.levels.size() != 2) {
    fail<NotApplicable>("{}: regression needs a numeric or two-valued target, and '{}' is text",
                        data.source, data.target_name);
  }
  return {data.classes.codes.begin(), data.classes.codes.end()};
}

MatrixXd dense_rows(const Dataset& data, double radius) {
  MatrixXd x(data.rows, data.features.size());
  for (Index k = 0; const Feature& feature : data.features) {
    std::vector<double> values = feature.values;
    values.resize(data.rows);
    for (const std::size_t row : feature.ones) values[row] = 1;
    x.col(k++) = centred(values).stableNormalized();
  }
  x *= radius / x.rowwise().norm().maxCoeff();
  return x;
}

SparseFeatures sparse_rows(const Dataset& data, double radius) {
  std::vector<Index> all(data.rows);
  std::iota(all.begin(), all.end(), 0);
  SparseFeatures x = sparse_features(data, all, all);
  double longest = 0;
  for (const Index row : all)
    longest =
        std::max(longest, x.entries.col(row).squaredNorm() - 2 * x.entries.col(row).dot(x.centre));
  const double scale = radius / std::sqrt(longest + x.centre.squaredNorm());
  x.entries *= scale;
  x.centre *= scale;
  return x;
}

/// Each of these three writes the rows on their principal axes, as the columns of `turned`, and
/// returns the variances.
using Turned = Eigen::Map<MatrixXd>;

VectorXd turn_tall(const MatrixXd& x, Turned& turned) {
  const Eigensystem axes = eigensystem(x.transpose() * x / static_cast<double>(x.rows()));
  turned.transpose().noalias() = x * axes.vectors.rowwise().reverse();
  return axes.values.reverse();
}

/// With more features than rows, XXᵀ = UΛUᵀ is the smaller matrix, and the turned rows are U√Λ.
VectorXd turn_wide(const MatrixXd& x, Turned& turned) {
  const Eigensystem axes = eigensystem(x * x.transpose());
  const VectorXd squares =
      (axes.values.array() < empty_axis * axes.values.maxCoeff()).select(0, axes.values);
  turned = (axes.vectors * squares.cwiseSqrt().asDiagonal()).rowwise().reverse().transpose();
  return squares.reverse() / static_cast<double>(x.rows());
}

VectorXd turn_sparse(const SparseFeatures& x, Turned& turned) {
  MatrixXd covariance = x.entries * x.entries.transpose() / static_cast<double>(x.rows());
  covariance.noalias() -= x.centre * x.centre.transpose();
  Eigensystem axes = eigensystem(covariance);
  axes.vectors.rowwise().reverseInPlace();
  axes.vectors.transposeInPlace();
  turned.noalias() = axes.vectors * x.entries;
  turned.colwise() -= (axes.vectors * x.centre).eval();
  return axes.values.reverse();
}

Regression make_regression(const Dataset& data, double radius) {
  const VectorXd y = centred(numeric_target(data));
  const std::size_t d = std::min(data.features.size(), data.rows);
  require_memory(24.0 * static_cast<double>(data.rows * data.features.size() + d * d), data.source);
  Regression law{data.rows, d, std::vector<double>(data.rows * d)};
  Turned x(law.x.data(), static_cast<Index>(d), y.size());
  VectorXd variances = d < data.features.size() ? turn_wide(dense_rows(data, radius), x)
                       : is_sparse(data)        ? turn_sparse(sparse_rows(data, radius), x)
                                                : turn_tall(dense_rows(data, radius), x);
  VectorXd optimum = x * y / static_cast<double>(data.rows);
  for (Index k = 0; k < variances.size(); ++k) {
    if (variances[k] < empty_axis * variances[0]) variances[k] = 0;
    optimum[k] = variances[k] > 0 ? optimum[k] / variances[k] : 0;
  }
  law.variances = entries(variances);
  law.optimum = entries(optimum);
  law.residuals = entries(VectorXd(y - x.transpose() * optimum));
  return law;
}

Regression make_sparse_regression(const Dataset& data, double radius) {
  const VectorXd y = centred(numeric_target(data));
  const auto x = std::make_shared<const SparseFeatures>(sparse_rows(data, radius));
  const VectorXd optimum = x->least_squares(y);
  return {.rows = data.rows,
          .d = data.features.size(),
          .optimum = entries(optimum),
          .residuals = entries(VectorXd(y - x->times(optimum))),
          .sparse = x};
}

Regression with_empty_axes(const Regression& narrow, std::size_t d) {
  Regression law = narrow;
  law.d = d;
  law.variances.resize(d);
  law.optimum.resize(d);
  law.x.assign(law.rows * d, 0);
  for (std::size_t row = 0; row < law.rows; ++row)
    std::copy_n(&narrow.x[row * narrow.d], narrow.d, &law.x[row * d]);
  return law;
}

Classification make_classification(const Dataset& data) {
  if (data.classes.levels.empty()) {
    fail<NotApplicable>("{}: the target '{}' has over {} distinct values, the limit for classes",
                        data.source, data.target_name, most_classes);
  }
  std::vector<const Feature*> dense;
  std::vector<std::vector<std::size_t>> indicators_of(is_sparse(data) ? data.rows : 0);
  for (std::size_t f = 0; f < data.features.size(); ++f) {
    if (!data.features[f].is_sparse()) dense.push_back(&data.features[f]);
    for (const std::size_t row : data.features[f].ones) indicators_of[row].push_back(f);
  }
  const auto precedes = [&](std::size_t a, std::size_t b) {
    for (const Feature* feature : dense) {
      if (feature->values[a] != feature->values[b]) return feature->values[a] < feature->values[b];
    }
    return !indicators_of.empty() && indicators_of[a] < indicators_of[b];
  };
  std::vector<std::size_t> order(data.rows);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), precedes);

  Classification law{.cells = 0, .classes = data.classes.levels.size()};
  law.class_of_row.assign(data.classes.codes.begin(), data.classes.codes.end());
  law.cell_of_row.resize(data.rows);
  law.features.resize(data.features.size());
  law.ones.resize(data.features.size());
  for (std::size_t i = 0; i < data.rows; ++i) {
    if (i == 0 || precedes(order[i - 1], order[i])) {
      for (const Feature* feature : dense) {
        const auto f = static_cast<std::size_t>(feature - data.features.data());
        law.features[f].push_back(feature->values[order[i]]);
      }
      if (!indicators_of.empty()) {
        for (const std::size_t f : indicators_of[order[i]])
          law.ones[f].push_back(static_cast<std::uint32_t>(law.cells));
      }
      ++law.cells;
    }
    law.cell_of_row[order[i]] = static_cast<std::uint32_t>(law.cells - 1);
  }
  return law;
}

}  // namespace

double Regression::noise() const {
  return std::sqrt(std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0) /
                   static_cast<double>(rows));
}

const double* Regression::row(std::size_t index, std::vector<double>& room) const {
  if (!sparse) return &x[index * d];
  room.resize(d);
  auto features = VectorXd::Map(room.data(), sparse->features());
  features = -sparse->centre;
  features += sparse->entries.col(static_cast<Index>(index));
  return room.data();
}

std::vector<double> Regression::sparse_predictions(const std::vector<double>& theta) const {
  return entries(sparse->times(VectorXd::Map(theta.data(), sparse->features())));
}

std::size_t Regression::stored_values() const {
  return sparse ? static_cast<std::size_t>(sparse->entries.nonZeros()) : x.size();
}

const Regression& Population::regression(double radius) const {
  const Regression& narrow = narrow_regression(radius);
  if (narrow.d == data_.features.size()) return narrow;
  if (!padded_.contains(radius))
    padded_.emplace(radius, with_empty_axes(narrow, data_.features.size()));
  return padded_.at(radius);
}

const Regression& Population::narrow_regression(double radius) const {
  if (!narrow_.contains(radius)) narrow_.emplace(radius, make_regression(data_, radius));
  return narrow_.at(radius);
}

const Regression& Population::cheapest_regression(double radius) const {
  if (!is_sparse(data_)) return narrow_regression(radius);
  if (!sparse_.contains(radius)) sparse_.emplace(radius, make_sparse_regression(data_, radius));
  return sparse_.at(radius);
}

const Classification& Population::classification() const {
  if (!classification_) classification_ = make_classification(data_);
  return *classification_;
}

Parameters regression_parameters(const Population& table) {
  return {{{"d", static_cast<double>(table.data().features.size())},
           {"noise", table.cheapest_regression(1).noise()}}};
}

}  // namespace genbound
