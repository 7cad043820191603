#include "io/result_folder.hpp"

#include <array>
#include <ctime>

#include "io/error.hpp"
#include "io/file_lock.hpp"
#include "io/files.hpp"

namespace genbound {
namespace {

namespace fs = std::filesystem;

constexpr const char* default_parent = "results";
constexpr const char* claim_file = ".run-id";

bool present(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

bool holds_other_results(const fs::path& folder, const std::string& run_id) {
  if (!present(folder / "result.json")) {
    if (present(folder / claim_file) && read_bytes(folder / claim_file) != run_id) return true;
    return present(folder / "report.html") || present(folder / "figures");
  }
  const Json earlier = Json::parse(read_text(folder / "result.json"), nullptr, false);
  return !earlier.contains("run_id") || earlier["run_id"] != run_id;
}

fs::path new_folder(const fs::path& parent, const std::string& kind) {
  make_folder(parent);
  std::array<char, 32> stamp{};
  const std::time_t now = std::time(nullptr);
  std::strftime(stamp.data(), stamp.size(), "%Y%m%d-%H%M%S", std::localtime(&now));
  for (int attempt = 1;; ++attempt) {
    const std::string suffix = attempt == 1 ? "" : fmt::format("-{}", attempt);
    fs::path folder = parent / fmt::format("{}-{}{}", kind, stamp.data(), suffix);
    std::error_code error;
    if (fs::create_directory(folder, error)) return folder;
    if (error) fail<MachineError>("cannot make {}: {}", folder.string(), error.message());
  }
}

}  // namespace

void check_result_folder(const fs::path& requested, const std::string& run_id) {
  if (!requested.empty() && holds_other_results(requested, run_id)) {
    fail("{} holds the results of a different run; choose another folder with --out",
         requested.string());
  }
  make_folder(requested.empty() ? default_parent : requested);
}

void claim_result_folder(const fs::path& folder, const std::string& run_id) {
  const FileLock lock(folder / ".lock", FileLock::IfTaken::wait);
  check_result_folder(folder, run_id);
  write_atomically(folder / claim_file, run_id);
}

std::string foreign_table(const fs::path& folder, const std::vector<std::string>& tables) {
  for (const std::string& name : tables) {
    // In this order, since another process may be writing result.json and then its tables.
    if (present(folder / name) && !present(folder / "result.json")) return name;
  }
  return "";
}

fs::path write_result(const fs::path& requested, const Json& result,
                      const std::vector<std::string>& tables) {
  fs::path folder = requested;
  if (requested.empty() || holds_other_results(requested, result.at("run_id")) ||
      !foreign_table(requested, tables).empty()) {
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
  if (result["format"] > result_format) {
    fail("{}: format {} comes from a newer genbound; this one reads up to {}", path,
         result["format"].dump(), result_format);
  }
  return result;
}

}  // namespace genbound
