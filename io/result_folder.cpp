#include "io/result_folder.hpp"

#include <fmt/chrono.h>

#include <ctime>

#include "base/error.hpp"
#include "io/file_lock.hpp"
#include "io/files.hpp"

namespace genbound {
namespace {

namespace fs = std::filesystem;

constexpr const char* default_parent = "results";
constexpr const char* claim_file = ".run-id";

bool holds_other_results(const fs::path& folder, const std::string& run_id) {
  if (!present(folder / "result.json")) {
    if (present(folder / claim_file) && read_bytes(folder / claim_file) != run_id) return true;
    return present(folder / "report.html") || present(folder / "figures");
  }
  const Json earlier = parse_json_if_whole(read_text(folder / "result.json"));
  refuse_newer_format(earlier, result_format, (folder / "result.json").string());
  return !earlier.contains("run_id") || earlier["run_id"] != run_id;
}

/// The first of these files that the folder has without any run, and so is the user's; or empty.
std::string users_file(const fs::path& folder, const std::vector<std::string>& outputs) {
  for (const std::string& name : outputs) {
    // In this order, since another process may be writing result.json and then its tables.
    if (present(folder / name) && !present(folder / "result.json")) return name;
  }
  return "";
}

fs::path new_folder(const fs::path& parent, const std::string& kind) {
  make_folder(parent);
  const std::time_t now = std::time(nullptr);
  const std::string name = fmt::format("{}-{:%Y%m%d-%H%M%S}", kind, *std::localtime(&now));
  for (int attempt = 1;; ++attempt) {
    fs::path folder = parent / (attempt == 1 ? name : fmt::format("{}-{}", name, attempt));
    if (make_new_folder(folder)) return folder;
  }
}

}  // namespace

void check_result_folder(const fs::path& requested, const std::string& run_id,
                         const std::vector<std::string>& outputs) {
  if (requested.empty()) return make_folder(default_parent);
  if (holds_other_results(requested, run_id)) {
    fail("{} holds the results of a different run; choose another folder with --out",
         requested.string());
  }
  const std::string taken = users_file(requested, outputs);
  if (!taken.empty() && !present(requested / claim_file)) {
    fail("{} is not this run's, and would be overwritten; choose another folder with --out",
         (requested / taken).string());
  }
  make_folder(requested);
}

void claim_result_folder(const fs::path& folder, const std::string& run_id) {
  const FileLock lock(folder / ".lock", FileLock::IfTaken::wait);
  check_result_folder(folder, run_id);
  write_atomically(folder / claim_file, run_id);
}

fs::path write_result(const fs::path& requested, const Json& result,
                      const std::vector<std::string>& tables) {
  fs::path folder = requested;
  if (requested.empty() || holds_other_results(requested, result.at("run_id")) ||
      !users_file(requested, tables).empty()) {
    folder = new_folder(requested.empty() ? default_parent : requested, result.at("kind"));
  }
  write_atomically(folder / "result.json", json_text(result));
  return folder;
}

Json read_result(const fs::path& folder) {
  const std::string path = (folder / "result.json").string();
  Json result = parse_json(read_text(path), path);
  if (!result.contains("format") || !result["format"].is_number_integer()) {
    fail("{}: not a genbound result: it has no 'format'", path);
  }
  refuse_newer_format(result, result_format, path);
  return result;
}

void copy_result_folder(const fs::path& from, const fs::path& to) {
  if (!fs::is_directory(from)) fail("{} is not a folder", from.string());
  if (present(to) && !fs::is_empty(to))
    fail("{} is not empty; choose a new folder with --out", to.string());
  // Listed first, since `to` may lie inside. fs::copy would keep the files read-only.
  const std::vector<fs::path> files{fs::recursive_directory_iterator(from), {}};
  for (const fs::path& file : files) {
    if (fs::is_regular_file(file))
      write_atomically(to / file.lexically_relative(from), read_bytes(file));
  }
}

}  // namespace genbound
