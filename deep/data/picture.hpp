#pragma once

#include "deep/data/image_set.hpp"

namespace genbound::deep {

/// From the header of a PNG or JPEG file.
ImageShape picture_shape(const std::filesystem::path& path);

/// Decodes the file into `shape.size()` bytes. A picture of another size is cropped to its central
/// square and scaled; transparent parts become mid-grey, against which black and white both show.
void read_picture(const std::filesystem::path& path, ImageShape shape, std::uint8_t* pixels);

}  // namespace genbound::deep
