#pragma once

#include <string>
#include <vector>

/// Columns of numbers that only name the rows. In a sorted table they would give the target away.
namespace genbound {

/// Whether the values are row numbers, even after the rows were shuffled or some were taken out.
/// Too few rows prove nothing. NaN is a gap.
bool counts_rows(const std::vector<double>& values);

/// Whether the values are whole and follow the order of the rows, as row numbers do that were
/// thinned out or start again. So does a year, or whatever the table is sorted by.
bool follows_rows(const std::vector<double>& values);

/// Whether the name is one such as "id" or "index", and the values bear it out.
bool is_named_identifier(const std::string& name, const std::vector<double>& values);

}  // namespace genbound
