#pragma once

#include "io/table/run_table.hpp"

namespace genbound {

/// The rows that meet the conditions, each a column, one of = != < <= > >=, and a value. Of several
/// equalities on one column, any will do. It is an error if no row is left. `notes` hears of text
/// in a column of numbers, which equals no number, and of spellings that were merged.
RowNumbers select_rows(const Table& table, const std::vector<std::string>& conditions,
                       std::vector<std::string>* notes = nullptr,
                       LetterCase letter_case = LetterCase::merge);

}  // namespace genbound
