#include "deep/data/picture.hpp"

#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"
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

template <class Value>
using Decoded = std::unique_ptr<Value, void (*)(void*)>;

/// With the opacity as one more channel.
Decoded<std::uint8_t> load_8_bits(const fs::path& path, int channels, GreyRange range, int& width,
                                  int& height) {
  if (stbi_is_16_bit(path.c_str()) == 0)
    return {stbi_load(path.c_str(), &width, &height, nullptr, channels + 1), stbi_image_free};
  std::uint16_t* values = stbi_load_16(path.c_str(), &width, &height, nullptr, channels + 1);
  auto* bytes = reinterpret_cast<std::uint8_t*>(values);  // Each is written behind what is read.
  const std::size_t count =
      values != nullptr ? static_cast<std::size_t>(width) * height * (channels + 1) : 0;
  for (std::size_t i = 0; i < count; ++i) {
    const GreyRange own = (i + 1) % (channels + 1) == 0 ? GreyRange{} : range;
    bytes[i] = (std::clamp<int>(values[i], own.black, own.white) - own.black) * 256 / own.levels();
  }
  return {bytes, stbi_image_free};
}

}  // namespace

ImageShape picture_shape(const fs::path& path) {
  ImageShape shape{};
  if (stbi_info(path.c_str(), &shape.width, &shape.height, &shape.channels) == 0) refuse(path);
  shape.channels = shape.channels <= 2 ? 1 : 3;
  return shape;
}

std::vector<std::uint16_t> deep_values(const fs::path& path, int channels) {
  if (stbi_is_16_bit(path.c_str()) == 0) return {};
  int width = 0;
  int height = 0;
  const Decoded<std::uint16_t> values(
      stbi_load_16(path.c_str(), &width, &height, nullptr, channels), stbi_image_free);
  if (!values) refuse(path);
  return {values.get(), values.get() + static_cast<std::size_t>(width) * height * channels};
}

void read_picture(const fs::path& path, ImageShape shape, std::uint8_t* pixels, GreyRange range) {
  int width = 0;
  int height = 0;
  const Decoded<std::uint8_t> decoded = load_8_bits(path, shape.channels, range, width, height);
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
