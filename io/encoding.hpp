#pragma once

#include <string>
#include <string_view>

namespace genbound {

inline bool is_gzipped(std::string_view bytes) {
  return bytes.starts_with("\x1F\x8B");
}

/// A text file's bytes as UTF-8 without a byte-order mark. Reads UTF-8, UTF-16 with or without a
/// mark, and Latin-1 (as Windows-1252), gzipped or not. Anything else is an error that names
/// `source`.
std::string to_utf8(std::string bytes, std::string_view source);

}  // namespace genbound
