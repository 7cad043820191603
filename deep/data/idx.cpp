#include "deep/data/idx.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "deep/data/places.hpp"
#include "deep/data/unpack.hpp"

namespace genbound::deep {
namespace {

namespace fs = std::filesystem;

constexpr ImageShape fashion_shape{28, 28, 1};
constexpr int classes = 10;
constexpr const char* train_images = "train-images-idx3-ubyte";
constexpr const char* test_images = "t10k-images-idx3-ubyte";

/// The file under any of the names that downloading and unpacking give it; empty if there is none.
fs::path find_file(const fs::path& folder, const std::string& name) {
  for (const std::string& form : {name, name + ".gz", replace_all(name, "-idx", ".idx")}) {
    if (type_at(folder / form) == fs::file_type::regular) return folder / form;
  }
  return {};
}

fs::path locate(const fs::path& path) {
  const fs::file_type type = type_at(path);
  const fs::path root = type == fs::file_type::regular ? folder_of(path) : path;
  for (const fs::path& folder :
       {root, root / "fashion-mnist", root / "raw", root / "FashionMNIST/raw"}) {
    if (!find_file(folder, train_images).empty()) return folder;
  }
  if (path == fashion_mnist_folder)
    fail<MachineError>("Fashion-MNIST is not installed; {}", fashion_mnist_advice);
  if (type == fs::file_type::not_found)
    fail("{} does not exist; {}", path.string(), fashion_mnist_advice);
  fail("{} has no {}, gzipped or not; {}", root.string(), train_images, fashion_mnist_advice);
}

Images read_pair(const fs::path& folder, const std::string& name) {
  const std::string labels_name = replace_all(name, "images-idx3", "labels-idx1");
  const std::string images_file = find_file(folder, name).string();
  const std::string labels_file = find_file(folder, labels_name).string();
  if (labels_file.empty()) fail("{} has no {}, gzipped or not", folder.string(), labels_name);

  const std::string image_bytes = read_inflated(images_file);
  const std::string label_bytes = read_inflated(labels_file);
  const IdxArray pixels = parse_idx(image_bytes, 3, images_file);
  const IdxArray labels = parse_idx(label_bytes, 1, labels_file);
  if (pixels.sizes[1] != fashion_shape.height || pixels.sizes[2] != fashion_shape.width) {
    fail("{} has images of {}x{} pixels, and Fashion-MNIST's are {}x{}", images_file,
         pixels.sizes[2], pixels.sizes[1], fashion_shape.width, fashion_shape.height);
  }
  if (pixels.sizes[0] != labels.sizes[0]) {
    fail("{} has {}, but {} has {}", images_file, counted(pixels.sizes[0], "image"), labels_file,
         counted(labels.sizes[0], "label"));
  }
  Images images{{pixels.values.begin(), pixels.values.end()}};
  for (const std::uint8_t label : labels.values) {
    if (label >= classes) {
      fail("{}: record {} has label {}, out of Fashion-MNIST's range of 0 to {}", labels_file,
           images.count() + 1, label, classes - 1);
    }
    images.labels.push_back(label);
  }
  return images;
}

}  // namespace

IdxArray parse_idx(std::string_view bytes, int dimensions, const std::string& source) {
  constexpr char unsigned_bytes = 8;
  const std::string magic{0, 0, unsigned_bytes, static_cast<char>(dimensions)};
  const std::size_t header = 4 + 4 * static_cast<std::size_t>(dimensions);
  if (!magic.starts_with(bytes.substr(0, 4))) {
    fail("{} is not an IDX file of {}", source, dimensions == 1 ? "labels" : "images");
  }
  if (bytes.size() < header) fail("{} is truncated: it ends within its header", source);

  IdxArray array{.values = bytes.substr(header)};
  double expected = 1;
  for (std::size_t at = 4; at < header; at += 4) {
    std::size_t size = 0;
    for (const std::uint8_t byte : bytes.substr(at, 4)) size = 256 * size + byte;
    array.sizes.push_back(size);
    expected *= static_cast<double>(size);
  }
  if (const auto found = static_cast<double>(array.values.size()); found != expected) {
    fail("{} is {}: its header promises {} bytes of data, and it has {}", source,
         found < expected ? "truncated" : "too long", exact_text(expected), array.values.size());
  }
  if (array.values.empty()) fail("{} holds no records", source);
  return array;
}

ImageSet read_fashion_mnist(const fs::path& path) {
  const fs::path folder = locate(path);
  ImageSet set{.name = "fashion-mnist",
               .shape = fashion_shape,
               .classes = classes,
               .train = read_pair(folder, train_images)};
  if (find_file(folder, test_images).empty()) {
    set.notes.push_back(
        fmt::format("{} has no {}, so there are no test images", folder.string(), test_images));
  } else {
    set.test = read_pair(folder, test_images);
  }
  return set;
}

}  // namespace genbound::deep
