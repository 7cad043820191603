#include "deep/data/image_set.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "deep/data/cifar.hpp"
#include "deep/data/class_folders.hpp"
#include "deep/data/idx.hpp"
#include "deep/data/places.hpp"

namespace genbound::deep {
namespace {

/// From the training images. A grey set has the same values in all three places.
void measure_channels(ImageSet& set) {
  const std::size_t channels = set.shape.channels;
  const std::vector<std::uint8_t>& pixels = set.train.pixels;
  const double count = static_cast<double>(pixels.size()) / static_cast<double>(channels);
  for (std::size_t c = 0; c < channels; ++c) {
    std::uint64_t sum = 0;
    std::uint64_t squares = 0;
    for (std::size_t i = c; i < pixels.size(); i += channels) {
      sum += pixels[i];
      squares += std::uint64_t{pixels[i]} * pixels[i];
    }
    const double mean = static_cast<double>(sum) / count;
    const double variance = static_cast<double>(squares) / count - mean * mean;
    set.mean[c] = static_cast<float>(mean / 255);
    // A constant channel is only centred.
    set.deviation[c] = variance > 0 ? static_cast<float>(std::sqrt(variance) / 255) : 1;
  }
  if (channels == 1) {
    set.mean.fill(set.mean[0]);
    set.deviation.fill(set.deviation[0]);
  }
}

template <class T>
std::uint64_t hash_of(const std::vector<T>& values) {
  return stable_hash({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

ImageSet read_set(const std::string& dataset, const std::filesystem::path& path) {
  if (const Cifar* cifar = find_named(cifar_sets(), dataset)) {
    return read_cifar(*cifar, path.empty() ? cache_folder() : path);
  }
  ImageSet set{};
  if (dataset == "fashion-mnist") {
    set = read_fashion_mnist(path.empty() ? fashion_mnist_folder : path);
  } else if (dataset == "folder") {
    if (path.empty()) fail("--dataset folder needs --data, with a folder of images for each class");
    set = read_class_folders(path);
  } else {
    fail("unknown data set '{}'; {}", dataset,
         suggestion(dataset, {"cifar10", "cifar100", "fashion-mnist", "folder"}));
  }
  measure_channels(set);
  return set;
}

}  // namespace

ImageSet load_images(const std::string& dataset, const std::filesystem::path& path) {
  ImageSet set = read_set(dataset, path);
  set.fingerprint = hash_of<std::uint64_t>({hash_of(set.train.pixels), hash_of(set.train.labels),
                                            hash_of(set.test.pixels), hash_of(set.test.labels)});
  return set;
}

}  // namespace genbound::deep
