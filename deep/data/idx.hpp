#pragma once

#include <string_view>

#include "deep/data/image_set.hpp"

namespace genbound::deep {

/// Where Debian's dataset-fashion-mnist puts the files.
constexpr const char* fashion_mnist_folder = "/usr/share/datasets/fashion-mnist";
constexpr const char* fashion_mnist_advice =
    "`sudo apt install dataset-fashion-mnist` installs the files where they are found without "
    "--data";

/// An IDX file of bytes: the size of each dimension, and a view of the values.
struct IdxArray {
  std::vector<std::size_t> sizes;
  std::string_view values;
};

/// Images have 3 dimensions, and labels 1. A fault is an InputError that names `source`.
IdxArray parse_idx(std::string_view bytes, int dimensions, const std::string& source);

/// From the folder of the four files, one of them, or torchvision's folder. Sets no statistics.
ImageSet read_fashion_mnist(const std::filesystem::path& path);

}  // namespace genbound::deep
