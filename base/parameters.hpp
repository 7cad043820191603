#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "theory/interval.hpp"

namespace genbound {

using Value = std::variant<double, std::string>;

std::string to_text(const Value& value);

struct Setting {
  std::string name;
  Value value;
};

/// Named values, in a fixed order.
class Parameters : public std::vector<Setting> {
 public:
  const Value* find(std::string_view name) const;
  void set(std::string_view name, Value value);

  double number(std::string_view name) const;
  std::size_t count(std::string_view name) const;
  const std::string& choice(std::string_view name) const;

  /// "n=64, eta=0.05", with every digit.
  std::string text() const;
};

/// The values that a parameter may take.
struct Domain {
  bool whole = false;
  Interval range;
  bool open_below = false;
  bool open_above = false;
  std::vector<std::string> choices;

  static Domain counts(double lo, double hi) { return {.whole = true, .range = {lo, hi}}; }
  static Domain from(double lo, double hi = largest_real) { return {.range = {lo, hi}}; }
  static Domain above(double lo) { return {.range = {lo, largest_real}, .open_below = true}; }
  static Domain between(double lo, double hi) {
    return {.range = {lo, hi}, .open_below = true, .open_above = true};
  }
  static Domain one_of(std::vector<std::string> names) { return {.choices = std::move(names)}; }

  bool contains(const Value& value) const;
  /// "a whole number from 1 to 100"
  std::string text() const;

  /// Small enough that products of a few parameters stay finite.
  static constexpr double largest_real = 1e30;
};

struct ParameterSpec {
  std::string name;
  /// For a numeric parameter, text here names the earlier parameter whose value it takes.
  Value fallback;
  Domain domain;
  std::string meaning;
  /// With a table as the population, the table decides this parameter.
  bool from_table = false;

  /// Throws InputError unless the value is in the domain.
  void check(const Value& value) const;
};

}  // namespace genbound
