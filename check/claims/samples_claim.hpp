#pragma once

#include "check/claims/claim.hpp"
#include "io/table/table.hpp"

namespace genbound {

/// A statement about trials that were simulated elsewhere: the table's rows are the trials, and its
/// columns the quantities. Each range is `COLUMN=LO,HI`.
Claim samples_claim(const Table& table, const std::string& statement,
                    const std::vector<std::string>& ranges);

}  // namespace genbound
