#include "sim/population.hpp"

#include <numeric>

#include "io/error.hpp"
#include "io/machine.hpp"
#include "theory/eigenvalues.hpp"

namespace genbound {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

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

Regression make_regression(const Dataset& data, double radius) {
  const VectorXd y = centred(numeric_target(data));
  const auto rows = static_cast<double>(data.rows);
  const auto d = static_cast<Index>(data.features.size());
  require_memory(32.0 * static_cast<double>(d) * (rows + static_cast<double>(d)), data.source);
  MatrixXd x(y.size(), d);
  for (Index k = 0; k < d; ++k) {
    x.col(k) = centred(data.features[static_cast<std::size_t>(k)].values).stableNormalized();
  }
  x *= radius / x.rowwise().norm().maxCoeff();

  const Eigensystem axes = eigensystem(x.transpose() * x / rows);
  x = x * axes.vectors.rowwise().reverse();
  VectorXd variances = axes.values.reverse();
  VectorXd optimum = x.transpose() * y / rows;
  for (Index k = 0; k < d; ++k) {
    // Collinear features leave empty axes, on which the shortest fit is 0.
    if (variances[k] < 1e-12 * variances[0]) variances[k] = 0;
    optimum[k] = variances[k] > 0 ? optimum[k] / variances[k] : 0;
  }
  return {data.rows,          data.features.size(), entries(MatrixXd(x.transpose())),
          entries(variances), entries(optimum),     entries(VectorXd(y - x * optimum))};
}

Classification make_classification(const Dataset& data) {
  if (data.classes.levels.empty()) {
    fail<NotApplicable>("{}: the target '{}' has over {} distinct values, too many for classes",
                        data.source, data.target_name, most_classes);
  }
  const auto precedes = [&](std::size_t a, std::size_t b) {
    for (const Feature& feature : data.features) {
      if (feature.values[a] != feature.values[b]) return feature.values[a] < feature.values[b];
    }
    return false;
  };
  std::vector<std::size_t> order(data.rows);
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), precedes);

  Classification law{.cells = 0, .classes = data.classes.levels.size()};
  law.class_of_row.assign(data.classes.codes.begin(), data.classes.codes.end());
  law.cell_of_row.resize(data.rows);
  law.features.resize(data.features.size());
  for (std::size_t i = 0; i < data.rows; ++i) {
    if (i == 0 || precedes(order[i - 1], order[i])) {
      ++law.cells;
      for (std::size_t f = 0; f < data.features.size(); ++f) {
        law.features[f].push_back(data.features[f].values[order[i]]);
      }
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

const Regression& Population::regression(double radius) const {
  if (!regressions_.contains(radius)) regressions_.emplace(radius, make_regression(data_, radius));
  return regressions_.at(radius);
}

const Classification& Population::classification() const {
  if (!classification_) classification_ = make_classification(data_);
  return *classification_;
}

Parameters regression_parameters(const Population& table) {
  const Regression& law = table.regression();
  return {{{"d", static_cast<double>(law.d)}, {"noise", law.noise()}}};
}

}  // namespace genbound
