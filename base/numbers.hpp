#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace genbound {

/// The whole text as a number in a program's spelling: 1.5, -2e-3, +4, inf.
std::optional<double> parse_number(std::string_view text);

/// The nearest number that has this many significant decimal digits.
double round_to_digits(double value, int digits);

/// It is `disputed` in a file that has signs of both.
enum class DecimalMark { unknown, point, comma, disputed };

/// Whether 1.234 is a little over 1.
inline bool is_point_decimal(DecimalMark mark) {
  return mark == DecimalMark::unknown || mark == DecimalMark::point;
}

/// Whether a cell is empty or says that its value is missing: NA, ?, NaN, null and the like.
bool is_missing(std::string_view cell);

/// A cell as a number in a person's spelling too: 1,5  1.234,5  1 234  −3  (3)  12%  $5.
/// `mark` settles those like "1,234", which could be read either way; if it is unknown, a lone
/// point is decimal and a lone comma gives no number.
std::optional<double> parse_cell(std::string_view cell, DecimalMark mark);

/// The cell without its spread: "0.783" of "0.783±0.005", "0.783 +/- 0.005" or "0.783 (0.005)".
std::string without_spread(std::string_view cell);

/// The digits of a whole number that a double would round, such as a 64-bit hash; otherwise empty.
/// Two cells spell one number if both this and their values agree.
std::string digits_beyond_double(std::string_view cell);

/// The only decimal mark with which this cell is a number, if there is just one.
DecimalMark decimal_evidence(std::string_view cell);

/// The trimmed parts between commas, with a number joined to the part before: "vgg,mlp:64,64" has
/// two.
std::vector<std::string> split_before_names(std::string_view list);

}  // namespace genbound
