#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace genbound {

/// Without spaces, tabs, line ends and no-break spaces at either end.
std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
/// Trimmed, in lower case, with `_` for each run of spaces, hyphens and underscores.
std::string comparable_name(std::string_view name);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// The parts between separators, empty ones included.
std::vector<std::string> split(std::string_view text, char separator);
std::string replace_all(std::string text, std::string_view from, std::string_view to);
/// With a space for each line end, tab or other control character.
std::string one_line(std::string_view text);

/// The number of UTF-8 characters.
std::size_t display_width(std::string_view text);
/// At most `width` characters, ending in an ellipsis if cut.
std::string shorten(std::string_view text, std::size_t width);

/// The end of a message about an unknown name: the nearest known one, or else all of them.
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

/// Four significant digits, for people.
std::string brief(double value);
/// The shortest text that reads back as the same number.
std::string exact_text(double value);
/// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);
/// "40 s", "12 min", "3 h".
std::string duration_text(double seconds);

/// A command line that a POSIX shell splits back into exactly these words.
std::string shell_command(const std::vector<std::string>& words);

/// FNV-1a: the same on every machine and in every release, unlike std::hash.
std::uint64_t stable_hash(std::string_view text);

/// Rows as columns aligned for a terminal.
std::string aligned(const std::vector<std::vector<std::string>>& rows);
/// Text broken into lines for a terminal, each with the indent.
std::string wrapped(const std::string& text, const std::string& indent = "");

/// The `name` of each item.
template <class Items>
std::vector<std::string> names_of(const Items& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

/// The item with this `name`, or null.
template <class Items>
auto find_named(Items& items, std::string_view name) -> decltype(&*items.begin()) {
  for (auto& item : items) {
    if (item.name == name) return &item;
  }
  return nullptr;
}

}  // namespace genbound
