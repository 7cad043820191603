#include "deep/data/image_listing.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "deep/data/places.hpp"

namespace genbound::deep {
namespace {

namespace fs = std::filesystem;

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
  Classes found;
  for (const fs::path& entry : entries_of(folder)) {
    Paths images;
    if (is_folder(entry)) collect_images(entry, images, passed_over);
    if (images.empty()) {
      passed_over.push_back(entry);
    } else {
      found[entry.filename().string()] = std::move(images);
    }
  }
  return found;
}

Paths folders_in(const fs::path& root) {
  Paths folders = entries_of(root);
  std::erase_if(folders, [](const fs::path& entry) { return !is_folder(entry); });
  return folders;
}

/// The folder that unpacking an archive often adds around everything; empty if there is none.
fs::path wrapper_in(const fs::path& root) {
  const Paths folders = folders_in(root);
  const bool wraps =
      folders.size() == 1 && !fs::is_symlink(folders[0]) && !folders_in(folders[0]).empty();
  return wraps ? folders[0] : fs::path();
}

/// A split's classes, inside any wrappers, as in seg_train/seg_train/. A class is no wrapper.
Classes list_split(const fs::path& folder, const Classes& known, Paths& passed_over) {
  const fs::path inner = wrapper_in(folder);
  return inner.empty() || known.contains(inner.filename().string())
             ? list_classes(folder, passed_over)
             : list_split(inner, known, passed_over);
}

/// Whether the name has this word, as seg_train, TrainImages, train2017 and trainset have "train".
bool has_word(const std::string& name, std::string_view word) {
  std::string spaced = " ";
  for (const unsigned char c : name) {
    if (std::isupper(c) != 0 && std::islower(static_cast<unsigned char>(spaced.back())) != 0)
      spaced += ' ';
    spaced += std::isalpha(c) != 0 ? static_cast<char>(c) : ' ';
  }
  spaced = lower_case(spaced) + ' ';
  const std::initializer_list<std::string_view> endings = {"", "set", "data", "images"};
  return std::any_of(endings.begin(), endings.end(), [&](std::string_view ending) {
    return spaced.find(fmt::format(" {}{} ", word, ending)) != std::string::npos;
  });
}

/// The folders of one kind of split, best first: those named by a word alone, and then the others.
struct Candidates {
  Paths folders;
  bool named_exactly = false;
};

Candidates named(const Paths& folders, std::initializer_list<std::string_view> words,
                 std::initializer_list<std::string_view> vague_words = {}) {
  Candidates found;
  const auto add = [&](std::initializer_list<std::string_view> wanted, bool exactly) {
    for (const std::string_view word : wanted) {
      for (const fs::path& folder : folders) {
        const std::string name = folder.filename().string();
        if ((exactly ? lower_case(name) == word : has_word(name, word)) &&
            std::count(found.folders.begin(), found.folders.end(), folder) == 0)
          found.folders.push_back(folder);
      }
    }
  };
  add(words, true);
  found.named_exactly = !found.folders.empty();
  add(words, false);
  add(vague_words, false);
  return found;
}

/// Folders of other names may be splits too, as fold1/cat/ and fold2/cat/ are.
void note_shared_subfolders(const fs::path& root, Listing& listing) {
  std::map<std::string, std::size_t> holders;
  for (const auto& [name, files] : listing.train) {
    for (const fs::path& inner : folders_in(root / name)) ++holders[inner.filename().string()];
  }
  std::vector<std::string> shared;
  for (const auto& [name, count] : holders) {
    if (count > 1 && 2 * count > listing.train.size()) shared.push_back(name);
  }
  if (shared.size() < 2) return;
  listing.notes.push_back(
      fmt::format("folders such as {} are taken for classes, though they hold the same folders: "
                  "{}. If they are "
                  "splits, name them train and test, or give one of them as --data",
                  (root / listing.train.begin()->first).string(), shorten(join(shared, ", "), 80)));
}

/// The first of the folders that has labelled images; empty if none has.
fs::path list_test(const Paths& folders, const fs::path& train, Listing& listing) {
  for (const fs::path& folder : folders) {
    Paths passed_over;
    Classes test = list_split(folder, listing.train, passed_over);
    // Unlabelled images are often put in one folder, such as test/images/.
    if (test.empty() || (test.size() == 1 && !listing.train.contains(test.begin()->first)))
      continue;
    for (const auto& [name, files] : test) {
      if (!listing.train.contains(name))
        fail("{} has the class '{}', which {} lacks", folder.string(), name, train.string());
    }
    listing.test = std::move(test);
    listing.passed_over.insert(listing.passed_over.end(), passed_over.begin(), passed_over.end());
    return folder;
  }
  return {};
}

}  // namespace

Listing list_images(const fs::path& root) {
  const Paths folders = folders_in(root);
  const Candidates trains = named(folders, {"train", "training"});
  Candidates tests = named(folders, {"test", "testing", "val", "valid", "validation"},
                           {"dev", "eval", "evaluation", "holdout"});
  std::erase_if(tests.folders, [&](const fs::path& folder) {
    return std::count(trains.folders.begin(), trains.folders.end(), folder) > 0;
  });

  Listing listing;
  fs::path train;
  for (const fs::path& folder : trains.folders) {
    listing = {};
    train = folder;
    listing.train = list_split(train, {}, listing.passed_over);
    if (listing.train.size() >= 2) break;
  }
  // Among class folders, "train" is a vehicle, and so is "freight_train" beside "test_tube".
  const bool has_classes = listing.train.size() >= 2;
  const bool mostly_splits = !train.empty() && !tests.folders.empty() &&
                             2 * (trains.folders.size() + tests.folders.size()) > folders.size();
  if (!tests.named_exactly && !mostly_splits &&
      !(has_classes && (trains.named_exactly || !tests.folders.empty()))) {
    if (const fs::path inner = wrapper_in(root); !inner.empty()) return list_images(inner);
    listing = {};
    listing.train = list_classes(root, listing.passed_over);
    note_shared_subfolders(root, listing);
    return listing;
  }
  if (train.empty())
    fail("{} has {}/, but no train/", root.string(), tests.folders[0].filename().string());
  if (!has_classes) {
    fail("{} has {} with PNG or JPEG images, and needs two or more, as CLASS/a.png", train.string(),
         counted(listing.train.size(), "class folder"));
  }
  const fs::path test = list_test(tests.folders, train, listing);
  for (const fs::path& folder : folders) {
    if (folder != train && folder != test) listing.passed_over.push_back(folder);
  }
  listing.notes.push_back(
      fmt::format("the training images are in {}{}", train.string(),
                  test.empty() ? "" : ", and the test images in " + test.string()));
  return listing;
}

}  // namespace genbound::deep
