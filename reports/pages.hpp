#pragma once

#include "io/json.hpp"

/// The whole report.html of each kind of result.
namespace genbound {

/// For `verify` and `falsify`. `figures` has the markup of each claim's figures.
std::string claims_page(const Json& result, const std::vector<std::string>& figures);

std::string simulation_page(const Json& result);

}  // namespace genbound
