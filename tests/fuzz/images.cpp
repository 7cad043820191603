// Any bytes, read as a CIFAR and as an IDX file, must give whole records or be refused with a
// message.

#include "base/error.hpp"
#include "deep/data/cifar.hpp"
#include "deep/data/idx.hpp"

using namespace genbound;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  for (const deep::Cifar& cifar : deep::cifar_sets()) {
    try {
      const deep::Images images = deep::parse_cifar(bytes, cifar, "fuzz");
      if (images.pixels.size() + images.count() * cifar.label_bytes != size) __builtin_trap();
      for (const std::int32_t label : images.labels) {
        if (label < 0 || label >= cifar.classes) __builtin_trap();
      }
    } catch (const InputError&) {
      // Refusing is fine.
    }
  }
  for (const int dimensions : {1, 3}) {
    try {
      const deep::IdxArray array = deep::parse_idx(bytes, dimensions, "fuzz");
      std::size_t left = array.values.size();
      for (const std::size_t side : array.sizes) left = left % side == 0 ? left / side : 0;
      if (left != 1) __builtin_trap();
    } catch (const InputError&) {
      // Likewise.
    }
  }
  return 0;
}
