#pragma once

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

}  // namespace genbound::deep
