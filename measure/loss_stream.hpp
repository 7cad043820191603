#pragma once

#include "io/table.hpp"
#include "theory/interval.hpp"

namespace genbound {

/// What `retrain monitor` watches, mapped to [0, 1]: one model's loss against a baseline, or the
/// deployed model's loss less a candidate's.
struct LossStream {
  /// The loss, or the deployed model's and the candidate's.
  std::vector<std::string> columns;
  Interval range;
  double baseline = 0;
  double margin = 0;
  /// If this column is named, the others hold predicted classes, and the loss is their error.
  std::string label;
  /// Whether the columns say that a prediction was right, so that the loss is one less that.
  bool correct = false;

  bool is_paired() const { return columns.size() == 2; }
  bool is_in(const Table& table) const;

  /// The mean above which to alarm. Throws unless it is inside (0, 1).
  double null_mean() const;
  /// A gap, or a loss outside the range, is an error: clipping or skipping would bias the test.
  std::vector<double> values(const Table& table) const;
  /// Back to a loss, or a difference of losses.
  double in_loss_units(double z) const;
};

}  // namespace genbound
