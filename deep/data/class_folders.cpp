#include "deep/data/class_folders.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "deep/data/grey_range.hpp"
#include "deep/data/image_listing.hpp"
#include "deep/data/picture.hpp"
#include "deep/data/places.hpp"
#include "deep/random.hpp"

namespace genbound::deep {
namespace {

namespace fs = std::filesystem;

constexpr int largest_side = 64;
constexpr std::size_t hold_out_one_in = 5;

struct Example {
  fs::path file;
  std::int32_t label;
  /// In (0, 1): where it comes in the set.
  double position;
};

void hold_out(Listing& listing, Random& random) {
  for (auto& [name, files] : listing.train) {
    random.shuffle(files);
    const std::size_t kept = files.size() - files.size() / hold_out_one_in;
    listing.test[name].assign(files.begin() + static_cast<std::ptrdiff_t>(kept), files.end());
    files.resize(kept);
  }
}

/// Shuffled so that any first N hold the classes in proportion.
std::vector<Example> interleaved(Classes classes, const Classes& all, Random& random) {
  std::vector<Example> examples;
  std::int32_t label = 0;
  for (const auto& known : all) {
    Paths& files = classes[known.first];
    random.shuffle(files);
    for (std::size_t i = 0; i < files.size(); ++i) {
      const double position =
          (static_cast<double>(i) + random.uniform()) / static_cast<double>(files.size());
      examples.push_back({std::move(files[i]), label, position});
    }
    ++label;
  }
  std::stable_sort(examples.begin(), examples.end(),
                   [](const Example& a, const Example& b) { return a.position < b.position; });
  return examples;
}

/// A square of the median shorter side. The training images alone decide it, so that a model fits
/// any test set.
void choose_shape(const std::vector<Example>& train, const std::vector<Example>& test,
                  ImageSet& set) {
  std::vector<ImageShape> shapes(train.size() + test.size());
  const auto file = [&](std::size_t i) {
    return (i < train.size() ? train[i] : test[i - train.size()]).file;
  };
  parallel_for(shapes.size(), [&](std::size_t i) { shapes[i] = picture_shape(file(i)); });
  const auto largest = std::max_element(
      shapes.begin(), shapes.end(), [](ImageShape a, ImageShape b) { return a.size() < b.size(); });
  constexpr double decoding_bytes_per_value = 8;
  require_thread_memory(
      decoding_bytes_per_value * static_cast<double>(largest->size()),
      fmt::format("decoding images like {} on {}", file(largest - shapes.begin()).string(),
                  counted(thread_count(), "thread")));

  const auto differs = [&](ImageShape shape) {
    return shape.height != set.shape.height || shape.width != set.shape.width;
  };
  std::vector<int> sides;
  for (std::size_t i = 0; i < train.size(); ++i) {
    sides.push_back(std::min(shapes[i].height, shapes[i].width));
    set.shape.channels = std::max(set.shape.channels, shapes[i].channels);
  }
  std::sort(sides.begin(), sides.end());
  set.shape.height = set.shape.width = std::min(largest_side, sides[sides.size() / 2]);
  if (const auto changed = std::count_if(shapes.begin(), shapes.end(), differs); changed > 0) {
    set.notes.push_back(fmt::format("cropped {} to the central square and scaled to {}x{} pixels",
                                    counted(changed, "image"), set.shape.width, set.shape.height));
  }
}

Images decode(const std::vector<Example>& examples, ImageShape shape, GreyRange range) {
  Images images{std::vector<std::uint8_t>(examples.size() * shape.size())};
  for (const Example& example : examples) images.labels.push_back(example.label);
  parallel_for(examples.size(), [&](std::size_t i) {
    read_picture(examples[i].file, shape, &images.pixels[i * shape.size()], range);
  });
  return images;
}

Paths files_of(const std::vector<Example>& examples) {
  Paths files;
  files.reserve(examples.size());
  for (const Example& example : examples) files.push_back(example.file);
  return files;
}

void name_classes(const Classes& train, ImageSet& set) {
  std::vector<std::string> sizes;
  for (const auto& [name, files] : train) {
    set.class_names.push_back(name);
    sizes.push_back(fmt::format("{} ({})", name, files.size()));
  }
  set.notes.push_back(fmt::format("{} classes, with their training images: {}", train.size(),
                                  shorten(join(sizes, ", "), 400)));
}

}  // namespace

ImageSet read_class_folders(const fs::path& path) {
  if (type_at(path) == fs::file_type::not_found) fail("{} does not exist", path.string());
  if (type_at(path) != fs::file_type::directory) {
    fail("{} is a file; name a folder that has a folder of images for each class", path.string());
  }
  Listing listing = list_images(path);
  if (listing.train.size() < 2) {
    fail(
        "{} has {} with PNG or JPEG images, and needs two or more, as CLASS/a.png or "
        "train/CLASS/a.png",
        path.string(), counted(listing.train.size(), "class folder"));
  }
  ImageSet set{.name = "folder", .classes = static_cast<int>(listing.train.size())};
  if (!listing.passed_over.empty()) {
    set.notes.push_back(fmt::format(
        "passed over {}, such as {}: only PNG and JPEG images in class folders are read",
        counted(listing.passed_over.size(), "item"), listing.passed_over[0].string()));
  }
  Random random(0, Purpose::shuffle);  // The order belongs to the data set, not to a run's seed.
  const bool held_out = listing.test.empty();
  if (held_out) hold_out(listing, random);
  const std::vector<Example> train = interleaved(listing.train, listing.train, random);
  const std::vector<Example> test = interleaved(listing.test, listing.train, random);
  if (held_out) {
    set.notes.push_back(
        fmt::format("{} has no test classes, so one in {} of each class is held out: {}",
                    path.string(), hold_out_one_in, counted(test.size(), "test image")));
  }
  choose_shape(train, test, set);
  require_memory(static_cast<double>((train.size() + test.size()) * set.shape.size()),
                 path.string());
  const GreyRange range =
      choose_grey_range(files_of(train), files_of(test), set.shape.channels, set.notes);
  set.train = decode(train, set.shape, range);
  set.test = decode(test, set.shape, range);
  set.notes.insert(set.notes.end(), listing.notes.begin(), listing.notes.end());
  name_classes(listing.train, set);
  return set;
}

}  // namespace genbound::deep
