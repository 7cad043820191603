#pragma once

#include <cmath>
#include <limits>
#include <string>

namespace genbound::deep {

/// An ingredient of the measures: a number, or NaN with the reason.
struct Quantity {
  double value;
  std::string reason = {};

  static Quantity unknown(std::string why) {
    return {std::numeric_limits<double>::quiet_NaN(), std::move(why)};
  }
};

/// A formula's value, or the first reason that one of its arguments is undefined.
template <class Formula, class... Arguments>
Quantity given(const Formula& formula, const Arguments&... arguments) {
  for (const Quantity& argument : {arguments...}) {
    if (std::isnan(argument.value)) return argument;
  }
  return {formula(arguments.value...)};
}

}  // namespace genbound::deep
