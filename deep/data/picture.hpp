#pragma once

#include "deep/data/image_set.hpp"

namespace genbound::deep {

/// From the header of a PNG or JPEG file.
ImageShape picture_shape(const std::filesystem::path& path);

/// The 16-bit values that become black and white.
struct GreyRange {
  int black = 0;
  int white = 65535;

  int levels() const { return white - black + 1; }
};

/// All values of a 16-bit picture, without its opacity; empty for any other picture.
std::vector<std::uint16_t> deep_values(const std::filesystem::path& path, int channels);

/// Decodes the file into `shape.size()` bytes. A picture of another size is cropped to its central
/// square and scaled; transparent parts become mid-grey, against which black and white both show.
void read_picture(const std::filesystem::path& path, ImageShape shape, std::uint8_t* pixels,
                  GreyRange range = {});

}  // namespace genbound::deep
