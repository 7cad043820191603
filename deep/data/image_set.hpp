#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace genbound::deep {

struct ImageShape {
  int height;
  int width;
  /// 1 or 3.
  int channels;

  std::size_t size() const { return static_cast<std::size_t>(height) * width * channels; }
};

struct Images {
  /// NHWC.
  std::vector<std::uint8_t> pixels;
  std::vector<std::int32_t> labels;

  std::size_t count() const { return labels.size(); }
};

struct ImageSet {
  std::string name;
  ImageShape shape;
  /// Two or more.
  int classes;
  Images train;
  /// May be empty.
  Images test;
  /// Of pixel/255, for each channel.
  std::array<float, 3> mean;
  std::array<float, 3> deviation;
  /// A hash of the pixels and labels.
  std::uint64_t fingerprint;
  /// What the user should know, such as files that were passed over.
  std::vector<std::string> notes;
  /// In the order of their labels. Only class folders have them.
  std::vector<std::string> class_names = {};
};

/// `dataset` is cifar10, cifar100, fashion-mnist or folder. An empty path means its usual place.
ImageSet load_images(const std::string& dataset, const std::filesystem::path& path);

}  // namespace genbound::deep
