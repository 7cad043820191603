#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.hpp"

namespace genbound {

/// How a table's text is laid out, judged from its first records.
struct Layout {
  char delimiter;
  std::size_t header_line;
  std::vector<std::string> names;
  /// What messages count rows in.
  std::string_view unit = "line";
  /// Whether it is the layout of a `Rewritten` text, and not of the file's own.
  bool rewritten = false;
  /// What earlier rows have shown.
  DecimalMark mark = DecimalMark::unknown;
  /// What the user should know of the header.
  std::vector<std::string> notes = {};
};

/// A table of another format as delimited text, with each row still on its line.
struct Rewritten {
  std::string text;
  Layout layout;
};

/// Such a format must show within this many bytes.
inline constexpr std::size_t longest_head = 1U << 20U;

Layout detect_layout(std::string_view text, std::string_view source);

}  // namespace genbound
