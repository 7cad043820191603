#include "tests/deep/support.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "deep/formulas.hpp"
#include "io/files.hpp"

namespace genbound::test {
namespace {

using deep::draw;

constexpr std::size_t side = 32;
constexpr std::size_t image_bytes = side * side * 3;

deep::Images images_from(std::uint64_t key, std::size_t count) {
  deep::Images images;
  for (std::size_t i = 0; i < count; ++i) {
    images.labels.push_back(static_cast<std::int32_t>(i % 10));
    for (std::size_t p = 0; p < image_bytes; ++p) {
      const std::size_t row = p / 3 / side;
      const std::size_t column = p / 3 % side;
      const std::size_t patch = (row / 8 * 4 + column / 8) * 3 + p % 3;
      images.pixels.push_back(draw(i % 10, patch) % 128 + draw(key, i * image_bytes + p) % 128);
    }
  }
  return images;
}

std::string records(const deep::Images& images, std::size_t begin, std::size_t end) {
  std::string bytes;
  for (std::size_t i = begin; i < end; ++i) {
    bytes += static_cast<char>(images.labels[i]);
    for (std::size_t channel = 0; channel < 3; ++channel) {
      for (std::size_t p = channel; p < image_bytes; p += 3)
        bytes += static_cast<char>(images.pixels[i * image_bytes + p]);
    }
  }
  return bytes;
}

/// `u` is uniform on (−1, 1).
double value_of(const deep::TensorSpec& tensor, double u) {
  using Role = deep::TensorSpec::Role;
  if (tensor.role == Role::gamma || tensor.role == Role::running_variance) return 1 + u / 2;
  if (tensor.shape.size() == 1) return u / 8;
  return u *
         std::sqrt(6 * static_cast<double>(tensor.shape[0]) / static_cast<double>(tensor.size()));
}

}  // namespace

deep::ImageSet synthetic_images(std::size_t train, std::size_t test) {
  return {.name = "synthetic",
          .shape = {side, side, 3},
          .classes = 10,
          .train = images_from(100, train),
          .test = images_from(101, test),
          .mean = {0.4914F, 0.4822F, 0.4465F},
          .deviation = {0.2023F, 0.1994F, 0.2010F},
          .fingerprint = draw(train, test)};
}

void write_cifar10(const std::filesystem::path& folder, const deep::ImageSet& images) {
  const std::size_t count = images.train.count();
  for (std::size_t part = 0; part < 5; ++part) {
    write_atomically(folder / fmt::format("data_batch_{}.bin", part + 1),
                     records(images.train, count * part / 5, count * (part + 1) / 5));
  }
  write_atomically(folder / "test_batch.bin", records(images.test, 0, images.test.count()));
}

deep::Weights synthetic_weights(const deep::Architecture& architecture, std::uint64_t variant) {
  deep::Weights weights(architecture.value_count);
  for (const deep::TensorSpec& tensor : architecture.tensors) {
    const std::uint64_t key = draw(stable_hash(tensor.name), variant);
    for (std::size_t i = 0; i < tensor.size(); ++i) {
      const double u = static_cast<double>(draw(key, i) >> 40U) * 0x1p-23 - 1;
      weights[tensor.offset + i] = static_cast<float>(value_of(tensor, u));
    }
  }
  return weights;
}

}  // namespace genbound::test
