#pragma once

#include <string>

namespace genbound {

/// A piece of a user's text, and where it starts.
struct Source {
  std::string text;
  std::string origin;
  /// 0 if the text is not from a file.
  std::size_t line = 0;
  std::size_t column = 0;
};

}  // namespace genbound
