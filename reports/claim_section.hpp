#pragma once

#include "io/json.hpp"

namespace genbound {

/// All that a report says of `claims[position]`. `figures` is their markup.
std::string claim_section(const Json& claims, std::size_t position, const std::string& figures);

}  // namespace genbound
