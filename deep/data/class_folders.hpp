#pragma once

#include "deep/data/image_set.hpp"

namespace genbound::deep {

/// PNG and JPEG files in a folder for each class, alone or under train/ and test/. The classes are
/// numbered in the order of their names. Sets no statistics.
ImageSet read_class_folders(const std::filesystem::path& path);

}  // namespace genbound::deep
