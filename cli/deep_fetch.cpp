#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/run.hpp"
#include "deep/data/cifar.hpp"
#include "deep/data/download.hpp"
#include "deep/data/idx.hpp"
#include "deep/data/places.hpp"

namespace genbound::cli {
namespace {

namespace fs = std::filesystem;

const deep::Cifar& chosen_set(const Arguments& arguments) {
  const std::vector<std::string> known = names_of(deep::cifar_sets());
  const std::string name = arguments.text("DATASET");
  if (name.empty()) fail("fetch needs one of: {}", join(known, ", "));
  if (name == "fashion-mnist") fail("Fashion-MNIST is not fetched: {}", deep::fashion_mnist_advice);
  const deep::Cifar* cifar = find_named(deep::cifar_sets(), name);
  if (cifar == nullptr) fail("cannot fetch '{}'; {}", name, suggestion(name, known));
  return *cifar;
}

deep::Download requested(const deep::Cifar& cifar, const Arguments& arguments) {
  const fs::path folder =
      arguments.has("--data") ? fs::path(arguments.text("--data")) : deep::cache_folder();
  deep::Download download{cifar.url(), cifar.md5,
                          fs::absolute(folder / cifar.archive).lexically_normal()};
  if (arguments.has("--url")) download.url = arguments.text("--url");
  if (arguments.has("--checksum"))
    download.checksum = lower_case(trim(arguments.text("--checksum")));
  if (!deep::is_checksum(download.checksum)) {
    fail("--checksum must be an MD5 of 32 hexadecimal digits, or a SHA-256 of 64");
  }
  return download;
}

ExitCode fetch_archive(const Arguments& arguments) {
  const deep::Cifar& cifar = chosen_set(arguments);
  const deep::Download download = requested(cifar, arguments);
  const bool cached = deep::is_cached(download);
  if (!cached) {
    if (fs::exists(download.file)) {
      warn(fmt::format("{} has another checksum; a good download will replace it",
                       download.file.string()));
    }
    warn(fmt::format("downloading {}", download.url));
    ProgressLine progress;
    deep::fetch(download, progress.sink());
  }

  if (arguments.has("--json")) {
    show(json_text({{"dataset", cifar.name},
                    {"path", download.file.string()},
                    {"bytes", fs::file_size(download.file)},
                    {"checksum", download.checksum},
                    {"url", download.url},
                    {"downloaded", !cached}}));
    return done;
  }
  std::vector<std::string> train{"genbound", "deep", "train", "--dataset", cifar.name};
  for (const std::string& word : arguments.words({"--data"})) train.push_back(word);
  show(fmt::format("{} is {} {}, and its checksum is right.\nTrain on it with: {}\n", cifar.title,
                   cached ? "already in" : "now in", download.file.string(), shell_command(train)));
  return done;
}

}  // namespace

Command deep_fetch_command() {
  return {
      .name = "fetch",
      .summary = "Download CIFAR-10 or CIFAR-100, check it, and keep it where training finds it",
      .options = {{"DATASET", "cifar10|cifar100", "The data set"},
                  {"--data", "DIR",
                   "Where to keep it (default: genbound in $XDG_CACHE_HOME or ~/.cache)"},
                  {"--url", "URL", "The archive on a mirror (default: on its authors' site)"},
                  {"--checksum", "HEX",
                   "The MD5 or SHA-256 of a mirror's repacked archive (default: the official MD5)"},
                  json_option()},
      .examples = {"genbound deep fetch cifar10", "genbound deep fetch cifar100 --data datasets"},
      .run = fetch_archive};
}

}  // namespace genbound::cli
