#pragma once

#include <string>
#include <vector>

#include "io/table/table.hpp"

namespace genbound {

struct Feature {
  std::string name;
  std::vector<double> values;
  /// In place of the values of a sparse indicator: the rows where it is 1, in order.
  std::vector<std::size_t> ones = {};

  bool is_sparse() const { return !ones.empty(); }
};

/// A table made ready for learning: complete rows, and features that are all numbers.
struct Dataset {
  std::string source;
  std::string target_name;
  /// A text column with c categories gives c − 1 indicators.
  std::vector<Feature> features;
  /// The target as a number; empty if it is text.
  std::vector<double> target;
  /// The target as a class; empty if it has more than `most_classes` values.
  Categories classes;
  std::size_t rows = 0;
  std::size_t dropped_rows = 0;
  /// What was left out and why, and how text was read.
  std::vector<std::string> notes;
};

inline constexpr std::size_t most_classes = 1000;

struct ColumnChoice {
  std::string target;
  /// If empty: every other column, but for constant ones and identifiers.
  std::vector<std::string> features;
  std::vector<std::string> ignore;
  LetterCase letter_case = LetterCase::merge;
  /// Makes the indicators sparse if they are hundreds, and most of the features.
  bool allow_sparse = false;
};

Dataset prepare_dataset(const Table& table, const ColumnChoice& choice);

}  // namespace genbound
