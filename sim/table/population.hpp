#pragma once

#include <map>
#include <memory>
#include <optional>

#include "base/parameters.hpp"
#include "sim/table/features.hpp"

namespace genbound {

struct SparseFeatures;

/// A table as a law for regression. The features are standardised, turned to their principal axes
/// (which changes no run), and scaled so that the largest row norm is a given radius.
struct Regression {
  std::size_t rows;
  std::size_t d;
  /// Row by row.
  std::vector<double> x;
  /// The variance along each axis, largest first.
  std::vector<double> variances;
  /// θ*, the least-squares fit of the centred target, and each row's residual.
  std::vector<double> optimum;
  std::vector<double> residuals;
  /// If set, the features were not turned, and this stands in for `x` and `variances`.
  std::shared_ptr<const SparseFeatures> sparse = {};

  /// A row's d features, which may be written into `room`.
  const double* row(std::size_t index, std::vector<double>& room) const;
  /// Each row's x·θ. It needs `sparse`.
  std::vector<double> sparse_predictions(const std::vector<double>& theta) const;
  std::size_t stored_values() const;
  /// The root mean square of the residuals.
  double noise() const;
};

/// A table as a law for classification: a cell for each distinct row of features.
struct Classification {
  std::size_t cells;
  std::size_t classes;
  std::vector<std::uint32_t> cell_of_row;
  std::vector<std::uint32_t> class_of_row;
  /// For each feature, its value in each cell.
  std::vector<std::vector<double>> features;
  /// For a sparse indicator, in place of those values, the cells where it is 1.
  std::vector<std::vector<std::uint32_t>> ones = {};
};

/// A user's table, whose rows a trial draws with replacement. Each view is made on first use, from
/// one thread, and throws NotApplicable if the target does not suit it.
class Population {
 public:
  explicit Population(Dataset data) : data_(std::move(data)) {}

  const Dataset& data() const { return data_; }
  const Regression& regression(double radius = 1) const;
  /// The same without the axes past the number of rows. These are empty, and change no run.
  const Regression& narrow_regression(double radius) const;
  /// For a user that needs no variances: sparse features stay so, and others are as above.
  const Regression& cheapest_regression(double radius) const;
  const Classification& classification() const;

 private:
  Dataset data_;
  mutable std::map<double, Regression> narrow_;
  mutable std::map<double, Regression> padded_;
  mutable std::map<double, Regression> sparse_;
  mutable std::optional<Classification> classification_;
};

/// What a table decides for a regression: `d` and `noise`.
Parameters regression_parameters(const Population& table);

}  // namespace genbound
