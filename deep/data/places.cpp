#include "deep/data/places.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"

namespace genbound::deep {

namespace fs = std::filesystem;

fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && fs::path(cache).is_absolute()) return fs::path(cache) / "genbound";
  const char* home = std::getenv("HOME");
  if (home == nullptr || *home == '\0') fail("HOME is not set; name a folder with --data");
  return fs::path(home) / ".cache" / "genbound";
}

fs::file_type type_at(const fs::path& path) {
  std::error_code error;
  const fs::file_type type = fs::status(path, error).type();
  if (type == fs::file_type::none) fail("cannot read {}: {}", path.string(), error.message());
  return type;
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    const std::string name = at->path().filename().string();
    if (!name.starts_with('.') && name != "__MACOSX") entries.push_back(at->path());
  }
  if (error) fail("cannot read {}: {}", folder.string(), error.message());
  std::sort(entries.begin(), entries.end(),
            [](const fs::path& a, const fs::path& b) { return a.native() < b.native(); });
  return entries;
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

}  // namespace genbound::deep
