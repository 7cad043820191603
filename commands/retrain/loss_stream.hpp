#pragma once

#include "commands/retrain/class_errors.hpp"
#include "io/table/table.hpp"
#include "theory/interval.hpp"

namespace genbound::commands {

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
  /// Whether Cat and cat are different classes.
  bool match_case = false;
  /// Whether a row may lack its loss or label. Otherwise that is an error: it could bias the test.
  bool skips_missing = false;

  bool is_paired() const { return columns.size() == 2; }
  bool is_in(const Table& table) const;

  /// The mean above which to alarm. Throws unless it is inside (0, 1).
  double null_mean() const;
  /// One row's loss, or the deployed model's and the candidate's.
  double in_unit_range(double loss, double candidate) const;
  /// Back to a loss, or a difference of losses.
  double in_loss_units(double z) const;
};

/// Reads a stream's values from a table, or from its pieces in turn.
class LossReader {
 public:
  explicit LossReader(LossStream stream);

  /// NaN for a row to skip. A loss outside the range is an error: clipping would bias the test.
  std::vector<double> values(const Table& table);

  /// These speak of the rows so far; see ClassErrors.
  void require_shared_classes(const std::string& source) const;
  std::vector<std::string> notes() const;

 private:
  std::vector<double> losses(const Table& table, std::size_t model);
  [[noreturn]] void refuse_gap(const Table& table, std::size_t row, std::size_t model) const;

  LossStream stream_;
  /// For each model, if there are labels.
  std::vector<ClassErrors> classes_;
};

}  // namespace genbound::commands
