#pragma once

#include "io/json.hpp"

/// The CSV files of a result folder.
namespace genbound {

std::string claims_csv(const Json& claims);
std::string cells_csv(const Json& claims);
std::string quantities_csv(const Json& quantities);

}  // namespace genbound
