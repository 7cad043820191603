#pragma once

#include <string>

namespace genbound::deep {

struct Measure {
  std::string name;
  /// NaN if it is undefined, for this reason.
  double value;
  std::string reason;
};

}  // namespace genbound::deep
