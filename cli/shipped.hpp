#pragma once

#include <string>

namespace genbound::cli {

/// The path as given, unless nothing is there and genbound ships such a file under examples/ or
/// experiments/. So the manual's commands work in any folder.
std::string given_or_shipped(const std::string& path);

}  // namespace genbound::cli
