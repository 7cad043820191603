#pragma once

#include "io/json.hpp"

namespace genbound {

/// An expression tree of result.json, set as mathematics.
std::string to_mathml(const Json& tree);

}  // namespace genbound
