#pragma once

#include <optional>
#include <string_view>

namespace genbound {

/// The whole text as a number in a program's spelling: 1.5, -2e-3, +4, inf.
std::optional<double> parse_number(std::string_view text);

/// The nearest number that has this many significant decimal digits.
double round_to_digits(double value, int digits);

enum class DecimalMark { unknown, point, comma };

/// Whether a cell is empty or says that its value is missing: NA, ?, NaN, null and the like.
bool is_missing(std::string_view cell);

/// A cell as a number in a person's spelling too: 1,5  1.234,5  1 234  −3  (3)  12%  $5.
/// `mark` settles those like "1,234", which could be read either way; if it is unknown, a lone
/// point is decimal and a lone comma gives no number.
std::optional<double> parse_cell(std::string_view cell, DecimalMark mark);

/// The decimal mark that this cell proves its file to use, if any.
DecimalMark decimal_evidence(std::string_view cell);

}  // namespace genbound
