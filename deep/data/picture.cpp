#include "deep/data/picture.hpp"

#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include <algorithm>
#include <memory>

#include "io/error.hpp"
#include "io/files.hpp"

namespace genbound::deep {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path) {
  read_bytes(path);  // Throws the system's reason, if there is one.
  fail("{} is damaged, or is not a PNG or JPEG image; remove it or save it again", path.string());
}

/// In place: each pixel loses its last channel, the opacity.
void blend_with_grey(std::uint8_t* pixels, std::size_t count, std::size_t channels) {
  constexpr int grey = 128;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint8_t* from = pixels + i * (channels + 1);
    const int opacity = from[channels];
    for (std::size_t c = 0; c < channels; ++c) {
      pixels[i * channels + c] = (from[c] * opacity + grey * (255 - opacity) + 127) / 255;
    }
  }
}

}  // namespace

ImageShape picture_shape(const fs::path& path) {
  ImageShape shape{};
  if (stbi_info(path.c_str(), &shape.width, &shape.height, &shape.channels) == 0) refuse(path);
  shape.channels = shape.channels <= 2 ? 1 : 3;
  return shape;
}

void read_picture(const fs::path& path, ImageShape shape, std::uint8_t* pixels) {
  int width = 0;
  int height = 0;
  const std::unique_ptr<std::uint8_t, void (*)(void*)> decoded(
      stbi_load(path.c_str(), &width, &height, nullptr, shape.channels + 1), stbi_image_free);
  if (!decoded) refuse(path);
  blend_with_grey(decoded.get(), static_cast<std::size_t>(width) * height, shape.channels);
  if (width == shape.width && height == shape.height) {
    std::copy_n(decoded.get(), shape.size(), pixels);
    return;
  }
  const int side = std::min(width, height);
  const std::size_t corner =
      static_cast<std::size_t>((height - side) / 2) * width + (width - side) / 2;
  if (stbir_resize_uint8(decoded.get() + corner * shape.channels, side, side,
                         width * shape.channels, pixels, shape.width, shape.height, 0,
                         shape.channels) == 0) {
    throw std::bad_alloc();
  }
}

}  // namespace genbound::deep
