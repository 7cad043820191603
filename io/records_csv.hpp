#pragma once

#include <vector>

#include "io/json.hpp"

namespace genbound {

/// A column for each key of any record, in order of first appearance. A null is an empty cell.
std::string records_csv(const std::vector<Json>& records);

}  // namespace genbound
