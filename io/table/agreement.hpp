#pragma once

#include <span>

#include "io/table/summary_labels.hpp"

namespace genbound {

/// How far a row's numbers are a statistic of other rows.
struct Agreement {
  /// Its numbers in columns that vary, those of them that agree, and those that do as a sum.
  std::size_t tested = 0;
  std::size_t agreeing = 0;
  std::size_t sums = 0;
  /// Roughly, how likely a row of data is to agree as closely.
  double chance = 1;

  bool at_least_half() const { return agreeing > 0 && 2 * agreeing >= tested; }
  bool is_whole() const { return agreeing > 0 && agreeing == tested; }
};

/// Compares the row with the statistic that the label names, to the digits that the row has.
Agreement agreement_with(const Table& table, std::size_t row, std::span<const std::size_t> others,
                         const SummaryLabel& label);

/// Only a sum counts, of five or more numbers that are each smaller. A row of data is dismissed
/// after a few of the others, so this is fast on any table.
Agreement agreement_with_sums(const Table& table, std::size_t row,
                              std::span<const std::size_t> others);

}  // namespace genbound
