#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace genbound {

/// How a table's text is laid out, judged from its first records.
struct Layout {
  char delimiter;
  std::size_t header_line;
  std::vector<std::string> names;
  /// What messages count rows in.
  std::string_view unit = "line";
};

Layout detect_layout(std::string_view text, std::string_view source);

}  // namespace genbound
