#include "deep/data/class_folders.hpp"

#include <algorithm>
#include <map>

#include "deep/data/picture.hpp"
#include "deep/data/places.hpp"
#include "deep/random.hpp"
#include "io/error.hpp"
#include "io/machine.hpp"
#include "io/text.hpp"
#include "io/threads.hpp"

namespace genbound::deep {
namespace {

namespace fs = std::filesystem;

constexpr int largest_side = 64;
constexpr std::size_t hold_out_one_in = 5;

using Paths = std::vector<fs::path>;
/// The image files of each class, by its name.
using Classes = std::map<std::string, Paths>;

struct Listing {
  Classes train;
  Classes test;
  Paths passed_over;
};

struct Example {
  fs::path file;
  std::int32_t label;
  /// In (0, 1): where it comes in the set.
  double position;
};

bool is_folder(const fs::path& path) {
  return type_at(path) == fs::file_type::directory;
}

void collect_images(const fs::path& folder, Paths& images, Paths& passed_over) {
  for (const fs::path& entry : entries_of(folder)) {
    const std::string ending = lower_case(entry.extension().string());
    // A link to a folder could lead in a circle.
    if (is_folder(entry) && !fs::is_symlink(entry)) {
      collect_images(entry, images, passed_over);
    } else {
      const bool image = ending == ".png" || ending == ".jpg" || ending == ".jpeg";
      (image ? images : passed_over).push_back(entry);
    }
  }
}

Classes list_classes(const fs::path& folder, Paths& passed_over) {
  Classes classes;
  for (const fs::path& entry : entries_of(folder)) {
    Paths images;
    if (is_folder(entry)) collect_images(entry, images, passed_over);
    if (images.empty()) {
      passed_over.push_back(entry);
    } else {
      classes[entry.filename().string()] = std::move(images);
    }
  }
  return classes;
}

/// Those of the folders that have one of these names, in the order of the names.
Paths named(const Paths& folders, std::initializer_list<std::string_view> names) {
  Paths found;
  for (const std::string_view name : names) {
    for (const fs::path& folder : folders) {
      if (lower_case(folder.filename().string()) == name) found.push_back(folder);
    }
  }
  return found;
}

Paths folders_in(const fs::path& root) {
  Paths folders = entries_of(root);
  std::erase_if(folders, [](const fs::path& entry) { return !is_folder(entry); });
  return folders;
}

Listing list_files(const fs::path& root) {
  const Paths folders = folders_in(root);
  const Paths train = named(folders, {"train", "training"});
  const Paths tests = named(folders, {"test", "testing", "val", "valid", "validation"});
  Listing listing;
  if (!train.empty()) listing.train = list_classes(train[0], listing.passed_over);
  if (listing.train.size() < 2 && tests.empty()) {
    // Among class folders, "train" is a vehicle.
    Listing alone;
    alone.train = list_classes(root, alone.passed_over);
    // Unpacking an archive often adds a folder around everything.
    const bool wrapped = folders.size() == 1 && train.empty() && !fs::is_symlink(folders[0]) &&
                         !folders_in(folders[0]).empty();
    return wrapped ? list_files(folders[0]) : alone;
  }
  if (train.empty()) fail("{} has {}/, but no train/", root.string(), tests[0].filename().string());
  fs::path used;
  for (const fs::path& folder : tests) {
    Paths passed_over;
    listing.test = list_classes(folder, passed_over);
    if (listing.test.empty()) continue;
    listing.passed_over.insert(listing.passed_over.end(), passed_over.begin(), passed_over.end());
    used = folder;
    break;
  }
  for (const fs::path& folder : folders) {
    if (folder != train[0] && folder != used) listing.passed_over.push_back(folder);
  }
  for (const auto& [name, files] : listing.test) {
    if (listing.train.size() >= 2 && !listing.train.contains(name)) {
      fail("{} has the class '{}', which {} lacks", used.string(), name, train[0].string());
    }
  }
  return listing;
}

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
  constexpr double decoding_bytes_per_value = 4;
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

Images decode(const std::vector<Example>& examples, ImageShape shape) {
  Images images{std::vector<std::uint8_t>(examples.size() * shape.size())};
  for (const Example& example : examples) images.labels.push_back(example.label);
  parallel_for(examples.size(), [&](std::size_t i) {
    read_picture(examples[i].file, shape, &images.pixels[i * shape.size()]);
  });
  return images;
}

}  // namespace

ImageSet read_class_folders(const fs::path& path) {
  if (type_at(path) == fs::file_type::not_found) fail("{} does not exist", path.string());
  if (!is_folder(path)) {
    fail("{} is a file; name a folder that has a folder of images for each class", path.string());
  }
  Listing listing = list_files(path);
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
  set.train = decode(train, set.shape);
  set.test = decode(test, set.shape);
  return set;
}

}  // namespace genbound::deep
