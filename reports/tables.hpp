#pragma once

#include "io/json.hpp"

/// The CSV files of a result folder.
namespace genbound {

std::string claims_csv(const Json& claims);
std::string cells_csv(const Json& claims);
std::string quantities_csv(const Json& quantities);
/// A sweep's settings and numbers, without the reasons for a null.
std::string runs_csv(const Json& runs);
/// The fields of a list of objects, but for those that are lists themselves.
std::string scalars_csv(const Json& objects);

}  // namespace genbound
