#include "base/numbers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "base/text.hpp"

namespace genbound {
namespace {

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

/// Removes `separator` from digits grouped in threes; false if they are grouped otherwise.
bool ungroup(std::string& digits, std::string_view separator) {
  const auto first = digits.find(separator);
  if (first == std::string::npos) return true;
  const std::size_t period = separator.size() + 3;
  if (first < 1 || first > 3 || digits[0] == '0' || (digits.size() - first) % period != 0) {
    return false;
  }
  std::string plain = digits.substr(0, first);
  for (auto at = first; at < digits.size(); at += period) {
    if (digits.compare(at, separator.size(), separator) != 0) return false;
    plain += digits.substr(at + separator.size(), 3);
  }
  digits = plain;
  return std::all_of(digits.begin(), digits.end(), is_digit);
}

/// Strips signs and units from the cell, and returns the factor that they stand for.
double strip_decoration(std::string_view& cell) {
  const auto strip = [&](std::string_view prefix, std::string_view suffix) {
    if (cell.size() <= prefix.size() + suffix.size()) return false;
    if (!cell.starts_with(prefix) || !cell.ends_with(suffix)) return false;
    cell = trim(cell.substr(prefix.size(), cell.size() - prefix.size() - suffix.size()));
    return true;
  };
  const auto strip_sign = [&] { return strip("-", "") || strip("−", "") || strip("(", ")"); };
  bool negative = strip_sign();
  for (const std::string_view currency : {"$", "€", "£"}) {
    if (strip(currency, "") || strip("", currency)) negative = negative || strip_sign();
  }
  if (!negative) strip("+", "");
  return (negative ? -1 : 1) * (strip("", "%") ? 0.01 : 1);
}

std::optional<double> parse_with_mark(std::string_view cell, char mark) {
  const double factor = strip_decoration(cell);
  if (cell.empty() || (!is_digit(cell[0]) && cell[0] != mark)) return std::nullopt;
  if (cell.ends_with(',')) return std::nullopt;  // Python's tuple (100,)
  const auto split = std::min(cell.find(mark), cell.size());
  std::string digits(cell.substr(0, split));
  for (const std::string_view separator : {mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F"}) {
    if (!ungroup(digits, separator)) return std::nullopt;
  }
  if (split < cell.size()) digits += '.' + std::string(cell.substr(split + 1));
  const auto value = parse_number(digits);
  return value ? std::optional(factor * *value) : std::nullopt;
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* end = text.data() + text.size();
  const auto result = fast_float::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || std::isnan(value)) return std::nullopt;
  return value;
}

double round_to_digits(double value, int digits) {
  return parse_number(fmt::format("{:.{}e}", value, digits - 1)).value_or(value);
}

bool is_missing(std::string_view cell) {
  if (cell.empty()) return true;
  if (is_digit(cell.back()) || cell.size() > 8) return false;
  static constexpr std::array<std::string_view, 15> spellings = {
      "na", "n/a", "#n/a", "nan", "-nan", "?",     "null",   "<na>",
      "-",  "--",  ".",    "–",   "—",    "#num!", "#div/0!"};
  return std::find(spellings.begin(), spellings.end(), lower_case(cell)) != spellings.end();
}

std::optional<double> parse_cell(std::string_view cell, DecimalMark mark) {
  if (is_point_decimal(mark) || cell.find('.') == std::string_view::npos) {
    if (const auto plain = parse_number(cell)) return plain;
  }
  const auto by_point = parse_with_mark(cell, '.');
  const auto by_comma = parse_with_mark(cell, ',');
  if (!by_point || !by_comma || *by_point == *by_comma) return by_point ? by_point : by_comma;
  if (mark == DecimalMark::comma) return by_comma;
  if (mark == DecimalMark::disputed) return std::nullopt;
  const bool lone_comma = cell.find(',') != std::string_view::npos;
  return mark == DecimalMark::unknown && lone_comma ? std::nullopt : by_point;
}

std::string without_spread(std::string_view cell) {
  std::string_view text = cell;
  if (text.size() > 2 && text.starts_with('$') && text.ends_with('$')) {
    text = trim(text.substr(1, text.size() - 2));  // LaTeX
  }
  for (const std::string_view sign : {"±", "+/-", "+/−", "+-", "$\\pm$", "\\pm", "("}) {
    const std::size_t at = text.find(sign, 1);
    if (at == std::string_view::npos) continue;
    std::string_view mean = trim(text.substr(0, at));
    std::string_view spread = trim(text.substr(at + sign.size()));
    std::string_view unit;
    if (sign == "(" || mean.starts_with('(')) {  // 78.3 (0.5), or (78.3 ± 0.5)%
      const std::size_t close = spread.find(')');
      if (close == std::string_view::npos) break;
      unit = trim(spread.substr(close + 1));
      spread = trim(spread.substr(0, close));
      if (sign != "(") mean = trim(mean.substr(1));
    } else if (spread.ends_with('%') && !mean.ends_with('%')) {
      unit = "%";
    }
    if (parse_cell(spread, DecimalMark::point) || is_missing(spread))
      return fmt::format("{}{}", mean, unit);
  }
  return std::string(cell);
}

std::string digits_beyond_double(std::string_view cell) {
  constexpr std::size_t safe_digits = 15;
  if (cell.size() <= safe_digits) return "";
  const bool negative = cell.starts_with('-');
  std::string_view digits = cell.substr(std::min(cell.find_first_not_of("+-0"), cell.size()));
  if (digits.ends_with(".0")) digits.remove_suffix(2);
  if (!std::all_of(digits.begin(), digits.end(), is_digit)) return "";
  const auto value = parse_number(digits);
  if (!value || fmt::format("{:.0f}", *value) == digits) return "";
  return fmt::format("{}{}", negative ? "-" : "", digits);
}

DecimalMark decimal_evidence(std::string_view cell) {
  if (cell.find_first_of(".,") == std::string_view::npos) return DecimalMark::unknown;
  const bool by_point = parse_with_mark(cell, '.').has_value();
  if (by_point == parse_with_mark(cell, ',').has_value()) return DecimalMark::unknown;
  return by_point ? DecimalMark::point : DecimalMark::comma;
}

std::vector<std::string> split_before_names(std::string_view list) {
  std::vector<std::string> items;
  for (const std::string& part : split(list, ',')) {
    if (!items.empty() && parse_number(trim(part))) {
      items.back().append(",").append(trim(part));
    } else {
      items.emplace_back(trim(part));
    }
  }
  return items;
}

}  // namespace genbound
