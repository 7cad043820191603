#pragma once

#include "io/table/table.hpp"

namespace genbound {

/// Leaves out the rows whose numbers are the sums, means, deviations or the like of the others, as
/// spreadsheets and papers add them. A row that only may be one is kept. Either way, the table gets
/// a note.
void leave_out_totals(Table& table);

}  // namespace genbound
