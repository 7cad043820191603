#pragma once

#include <filesystem>
#include <string>

#include "base/progress.hpp"

namespace genbound::deep {

struct Download {
  /// HTTP or HTTPS.
  std::string url;
  /// An MD5 or a SHA-256 in lower-case hexadecimal; its length says which.
  std::string checksum;
  std::filesystem::path file;
};

bool is_checksum(std::string_view text);

/// Whether the file is there already, and has the checksum.
bool is_cached(const Download& download);

/// Writes the file only once all of it has arrived and has the checksum.
void fetch(const Download& download, const ProgressSink& progress);

}  // namespace genbound::deep
