#include "deep/data/cifar.hpp"

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "deep/data/places.hpp"
#include "deep/data/unpack.hpp"
#include "io/files.hpp"

namespace genbound::deep {
namespace {

namespace fs = std::filesystem;

constexpr ImageShape cifar_shape{32, 32, 3};
constexpr std::size_t official_train = 50'000;
constexpr std::size_t official_test = 10'000;

const Cifar& other_than(const Cifar& cifar) {
  return cifar_sets()[cifar.name == cifar_sets()[0].name ? 1 : 0];
}

std::size_t record_size(const Cifar& cifar) {
  return cifar.label_bytes + cifar_shape.size();
}

int label_of(std::string_view bytes, const Cifar& cifar, std::size_t record) {
  return static_cast<std::uint8_t>(bytes[record * record_size(cifar) + cifar.label_bytes - 1]);
}

/// How many whole records come before the first label that is out of range.
std::size_t good_records(std::string_view bytes, const Cifar& cifar) {
  const std::size_t count = bytes.size() / record_size(cifar);
  std::size_t good = 0;
  while (good < count && label_of(bytes, cifar, good) < cifar.classes) ++good;
  return good;
}

bool is_whole(std::string_view bytes, const Cifar& cifar) {
  return !bytes.empty() && good_records(bytes, cifar) * record_size(cifar) == bytes.size();
}

bool is_file_of(const Cifar& cifar, const std::string& name) {
  return name == cifar.test_file ||
         std::count(cifar.train_files.begin(), cifar.train_files.end(), name) > 0;
}

std::string fetch_advice(const Cifar& cifar) {
  return fmt::format("`genbound deep fetch {}` downloads {}", cifar.name, cifar.url());
}

[[noreturn]] void refuse_other_set(const Cifar& cifar, const std::string& source) {
  const Cifar& other = other_than(cifar);
  fail("{} holds {}, not {}; use --dataset {}", source, other.title, cifar.title, other.name);
}

[[noreturn]] void refuse_version(const Cifar& cifar, const std::string& source,
                                 std::string_view version) {
  fail("{} holds CIFAR's {}, and the binary version is needed: {}", source, version,
       fetch_advice(cifar));
}

[[noreturn]] void explain_fault(std::string_view bytes, const Cifar& cifar,
                                const std::string& source) {
  if (bytes.empty()) fail("{} is empty", source);
  if (is_whole(bytes, other_than(cifar))) refuse_other_set(cifar, source);
  if (bytes.size() % record_size(cifar) == 0) {
    const std::size_t record = good_records(bytes, cifar);
    fail("{}: record {} has label {}, out of {}'s range of 0 to {}", source, record + 1,
         label_of(bytes, cifar, record), cifar.title, cifar.classes - 1);
  }
  if (bytes[0] == '\x80') refuse_version(cifar, source, "Python pickles");
  if (bytes.starts_with("MATLAB")) refuse_version(cifar, source, "Matlab files");
  fail("{} is truncated, or is not a {} file: it ends {} into record {}, and a record has {} bytes",
       source, cifar.title, counted(bytes.size() % record_size(cifar), "byte"),
       bytes.size() / record_size(cifar) + 1, record_size(cifar));
}

/// Says what the place holds instead, from the names in it.
[[noreturn]] void explain_absence(const Cifar& cifar, const std::string& place,
                                  const std::vector<std::string>& names) {
  const auto holds = [&](const std::string& name) {
    return std::count(names.begin(), names.end(), name) > 0;
  };
  if (holds(cifar.test_file)) {
    fail("{} has {}, but no training file such as {}", place, cifar.test_file,
         cifar.train_files[0]);
  }
  const Cifar& other = other_than(cifar);
  for (const std::string& name : names) {
    if (name == "data_batch_1" || name == "test_batch" || (name == "meta" && holds("train")) ||
        (name.starts_with("cifar-10") &&
         (name.ends_with("-py") || name.find("-python") != std::string::npos))) {
      refuse_version(cifar, place, "Python pickles");
    }
    if (name == "data_batch_1.mat" || name == "train.mat")
      refuse_version(cifar, place, "Matlab files");
  }
  for (const std::string& name : names) {
    if (is_file_of(other, name) || name == other.folder || name == other.archive) {
      fail("{} holds {}, not {}; use --dataset {}, or {}", place, other.title, cifar.title,
           other.name, fetch_advice(cifar));
    }
  }
  fail("{} has no {} files; {}", place, cifar.title, fetch_advice(cifar));
}

/// The folder that has the files, or else the archive, or else the path as it is.
fs::path locate(const Cifar& cifar, const fs::path& path) {
  if (type_at(path) != fs::file_type::directory) {
    return is_file_of(cifar, path.filename().string()) ? folder_of(path) : path;
  }
  for (const fs::path& folder : {path, path / cifar.folder}) {
    for (const std::string& name : cifar.train_files) {
      if (type_at(folder / name) == fs::file_type::regular) return folder;
    }
  }
  return type_at(path / cifar.archive) == fs::file_type::regular ? path / cifar.archive : path;
}

/// The images of each official file in a folder or an archive. Of the training files, one or more.
std::map<std::string, Images> read_files(const Cifar& cifar, const fs::path& place) {
  std::map<std::string, Images> files;
  std::vector<std::string> names;
  double held = 0;
  const FileVisitor take = [&](const std::string& name, const std::function<std::string()>& read) {
    names.push_back(name);
    if (!is_file_of(cifar, name)) return;
    if (files.contains(name)) fail("{} holds two files named {}", place.string(), name);
    const std::string bytes = read();
    held += static_cast<double>(bytes.size());
    require_memory(2 * held, place.string());
    files[name] = parse_cifar(bytes, cifar, (place / name).string());
  };
  if (type_at(place) == fs::file_type::directory) {
    for (const fs::path& entry : entries_of(place)) {
      take(entry.filename().string(), [&] { return read_bytes(entry); });
    }
  } else {
    visit_archive(place, take);
  }
  if (files.size() == files.count(cifar.test_file)) explain_absence(cifar, place.string(), names);
  return files;
}

Images joined(std::map<std::string, Images> files) {
  if (files.size() == 1) return std::move(files.begin()->second);
  std::size_t bytes = 0;
  for (const auto& file : files) bytes += file.second.pixels.size();
  Images all;
  all.pixels.reserve(bytes);
  for (auto& file : files) {
    const Images part = std::move(file.second);
    all.pixels.insert(all.pixels.end(), part.pixels.begin(), part.pixels.end());
    all.labels.insert(all.labels.end(), part.labels.begin(), part.labels.end());
  }
  return all;
}

}  // namespace

const std::array<Cifar, 2>& cifar_sets() {
  static const std::array<Cifar, 2> sets{
      Cifar{.name = "cifar10",
            .title = "CIFAR-10",
            .classes = 10,
            .label_bytes = 1,
            .archive = "cifar-10-binary.tar.gz",
            .md5 = "c32a1d4ab5d03f1284b67883e8d87530",
            .folder = "cifar-10-batches-bin",
            .train_files = {"data_batch_1.bin", "data_batch_2.bin", "data_batch_3.bin",
                            "data_batch_4.bin", "data_batch_5.bin"},
            .test_file = "test_batch.bin",
            .mean = {0.4914F, 0.4822F, 0.4465F},
            .deviation = {0.2023F, 0.1994F, 0.2010F}},
      Cifar{.name = "cifar100",
            .title = "CIFAR-100",
            .classes = 100,
            .label_bytes = 2,
            .archive = "cifar-100-binary.tar.gz",
            .md5 = "03b5dce01913d631647c71ecec9e9cb8",
            .folder = "cifar-100-binary",
            .train_files = {"train.bin"},
            .test_file = "test.bin",
            .mean = {0.5071F, 0.4867F, 0.4408F},
            .deviation = {0.2675F, 0.2565F, 0.2761F}}};
  return sets;
}

Images parse_cifar(std::string_view bytes, const Cifar& cifar, const std::string& source) {
  if (!is_whole(bytes, cifar)) explain_fault(bytes, cifar, source);
  const std::size_t count = bytes.size() / record_size(cifar);
  const std::size_t plane = cifar_shape.size() / 3;
  Images images{std::vector<std::uint8_t>(count * cifar_shape.size()),
                std::vector<std::int32_t>(count)};
  for (std::size_t record = 0; record < count; ++record) {
    images.labels[record] = label_of(bytes, cifar, record);
    const char* planes = &bytes[record * record_size(cifar) + cifar.label_bytes];
    std::uint8_t* pixels = &images.pixels[record * cifar_shape.size()];
    for (std::size_t channel = 0; channel < 3; ++channel) {
      for (std::size_t i = 0; i < plane; ++i) pixels[3 * i + channel] = planes[channel * plane + i];
    }
  }
  return images;
}

ImageSet read_cifar(const Cifar& cifar, const fs::path& path) {
  if (type_at(path) == fs::file_type::not_found) {
    fail("{} does not exist; {}", path.string(), fetch_advice(cifar));
  }
  ImageSet set{.name = cifar.name,
               .shape = cifar_shape,
               .classes = cifar.classes,
               .mean = cifar.mean,
               .deviation = cifar.deviation};
  const fs::path place = locate(cifar, path);
  const fs::file_type type = type_at(place);
  if (type == fs::file_type::directory || (type == fs::file_type::regular && is_archive(place))) {
    std::map<std::string, Images> files = read_files(cifar, place);
    if (auto test = files.extract(cifar.test_file)) set.test = std::move(test.mapped());
    set.train = joined(std::move(files));
  } else {
    set.train = parse_cifar(read_bytes(place), cifar, place.string());
  }
  if (set.train.count() < official_train || set.test.count() < official_test) {
    set.notes.push_back(fmt::format(
        "{} has {} training and {} test images; the official {} has {} and {}", place.string(),
        set.train.count(), set.test.count(), cifar.title, official_train, official_test));
  }
  return set;
}

}  // namespace genbound::deep
