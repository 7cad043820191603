#pragma once

#include <string_view>

#include "deep/data/image_set.hpp"

namespace genbound::deep {

/// What sets CIFAR-10 and CIFAR-100 apart.
struct Cifar {
  std::string name;
  std::string title;
  int classes;
  /// Before each image's pixels. The last is the label that is used.
  std::size_t label_bytes;
  std::string archive;
  /// The archive's, as its authors publish it.
  std::string md5;
  /// What the archive unpacks to.
  std::string folder;
  std::vector<std::string> train_files;
  std::string test_file;
  /// As the authors of the REF paper normalise.
  std::array<float, 3> mean;
  std::array<float, 3> deviation;

  std::string url() const { return "https://www.cs.toronto.edu/~kriz/" + archive; }
};

const std::array<Cifar, 2>& cifar_sets();

/// The records of one binary file. A fault is an InputError that names `source`.
Images parse_cifar(std::string_view bytes, const Cifar& cifar, const std::string& source);

/// From the archive, the unpacked folder, a file of it, or a folder that holds either.
ImageSet read_cifar(const Cifar& cifar, const std::filesystem::path& path);

}  // namespace genbound::deep
