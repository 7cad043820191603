#pragma once

#include <string>
#include <vector>

#include "base/numbers.hpp"

namespace genbound {

class Table;

struct ColumnMark {
  DecimalMark mark = DecimalMark::unknown;
  /// Whether its commas part the members of lists, as in the layer widths "64,32".
  bool lists = false;
};

/// What the points and commas in a table's cells mean, judged from its first rows.
struct DecimalMarks {
  /// For the columns that show none of their own.
  DecimalMark of_file = DecimalMark::unknown;
  std::vector<ColumnMark> columns;
  /// Each reading that the file left in doubt.
  std::vector<std::string> notes;
};

/// `given` is the user's word, which holds for every column.
DecimalMarks judge_decimal_marks(const Table& table, DecimalMark given);

}  // namespace genbound
