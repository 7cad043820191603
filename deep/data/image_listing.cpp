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

using Words = std::vector<std::string_view>;
const Words train_words = {"train", "training", "trainval"};
const Words test_words = {"test", "testing", "val", "valid", "validation"};
/// These name a test set only beside a training set.
const Words vague_test_words = {"dev", "eval", "evaluation", "holdout"};

/// The name's words, less the "set", "data" or "images" that a split's name often has.
std::vector<std::string> words_in(const fs::path& folder) {
  std::string spaced = " ";
  for (const unsigned char c : folder.filename().string()) {
    if (std::isupper(c) != 0 && std::islower(static_cast<unsigned char>(spaced.back())) != 0)
      spaced += ' ';
    spaced += std::isalpha(c) != 0 || c >= 0x80 ? static_cast<char>(c) : ' ';
  }
  std::vector<std::string> words = split(lower_case(spaced), ' ');
  for (std::string& word : words) {
    for (const std::string_view ending : {"set", "data", "images"}) {
      if (word.ends_with(ending)) word.resize(word.size() - ending.size());
    }
  }
  std::erase(words, "");
  return words;
}

/// Whether the name has this word, as seg_train, TrainImages, train2017 and trainset have "train".
bool has_word(const fs::path& folder, std::string_view word) {
  const std::vector<std::string> words = words_in(folder);
  return std::find(words.begin(), words.end(), word) != words.end();
}

/// What the name says besides its split: "seg" of seg_train, and nothing of training_set.
std::vector<std::string> other_words(const fs::path& folder) {
  std::vector<std::string> words = words_in(folder);
  for (const Words* kind : {&train_words, &test_words, &vague_test_words}) {
    for (const std::string_view word : *kind) std::erase(words, word);
  }
  return words;
}

/// The folders of one kind of split, best first: those named by a word alone, and then the others.
Paths named(const Paths& folders, const Words& words, const Words& vague_words = {}) {
  Paths found;
  const auto add = [&](const Words& wanted, bool exactly) {
    for (const std::string_view word : wanted) {
      for (const fs::path& folder : folders) {
        if ((exactly ? lower_case(folder.filename().string()) == word : has_word(folder, word)) &&
            std::count(found.begin(), found.end(), folder) == 0)
          found.push_back(folder);
      }
    }
  };
  add(words, true);
  add(words, false);
  add(vague_words, false);
  return found;
}

/// Whether the names leave no doubt that these are splits, even if they hold no classes. A class
/// may be "train" or "valid", and "freight_train" may stand beside "test_tube".
bool are_named_as_splits(const Paths& trains, const Paths& tests) {
  return std::any_of(tests.begin(), tests.end(), [&](const fs::path& test) {
    const std::string name = lower_case(test.filename().string());
    const bool alone = std::count(test_words.begin(), test_words.end(), name) > 0 &&
                       (name != "valid" || !folders_in(test).empty());
    return alone || std::any_of(trains.begin(), trains.end(), [&](const fs::path& train) {
             return other_words(train) == other_words(test);
           });
  });
}

/// A class that is named like a split, or that holds a training set, may be no class.
void note_classes_like_splits(const fs::path& root, Listing& listing) {
  std::vector<std::string> doubtful;
  for (const auto& [name, files] : listing.train) {
    const Paths folder = {root / name};
    if (!named(folder, train_words).empty() || !named(folder, test_words).empty() ||
        !named(folders_in(folder[0]), train_words).empty())
      doubtful.push_back(name);
  }
  if (doubtful.empty()) return;
  listing.notes.push_back(
      fmt::format("taken for classes, though they may be splits or hold some: {}. If so, give the "
                  "folder of the classes, or that of train/ and test/, as --data",
                  shorten(join(doubtful, ", "), 80)));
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
  const Paths trains = named(folders, train_words);
  Paths tests = named(folders, test_words, vague_test_words);
  std::erase_if(tests, [&](const fs::path& folder) {
    return std::count(trains.begin(), trains.end(), folder) > 0;
  });

  Listing listing;
  fs::path train;
  for (const fs::path& folder : trains) {
    listing = {};
    train = folder;
    listing.train = list_split(train, {}, listing.passed_over);
    if (listing.train.size() >= 2) break;
  }
  const bool has_classes = listing.train.size() >= 2;
  const bool is_training_set = has_classes && (other_words(train).empty() || !tests.empty());
  if (!is_training_set && !are_named_as_splits(trains, tests)) {
    if (const fs::path inner = wrapper_in(root); !inner.empty()) return list_images(inner);
    listing = {};
    listing.train = list_classes(root, listing.passed_over);
    note_shared_subfolders(root, listing);
    if (listing.notes.empty()) note_classes_like_splits(root, listing);
    return listing;
  }
  if (train.empty())
    fail("{} has {}/, but no train/; if that is a class, rename it", root.string(),
         tests[0].filename().string());
  if (!has_classes) {
    fail("{} has {} with PNG or JPEG images, and needs two or more, as CLASS/a.png", train.string(),
         counted(listing.train.size(), "class folder"));
  }
  const fs::path test = list_test(tests, train, listing);
  for (const fs::path& folder : folders) {
    if (folder != train && folder != test) listing.passed_over.push_back(folder);
  }
  listing.notes.push_back(
      fmt::format("the training images are in {}{}", train.string(),
                  test.empty() ? "" : ", and the test images in " + test.string()));
  return listing;
}

}  // namespace genbound::deep
