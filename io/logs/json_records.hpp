#pragma once

#include "io/json.hpp"

/// JSON as logs are saved in it: a record on each line, or one document in any of the usual shapes.
/// Python's bare NaN and Infinity, and whole numbers over 64 bits, are read as text. Comment lines
/// are passed over.
namespace genbound {

std::vector<Json> json_records(const std::string& text, const std::string& source);

/// JSON Lines only, after `lines_before` lines.
std::vector<Json> json_line_records(const std::string& text, const std::string& source,
                                    std::size_t lines_before);

/// From the first line that is no comment.
std::string_view after_remarks(std::string_view text);

/// Whether the first line that is no comment is a whole JSON object.
bool starts_with_json_line(std::string_view text);

}  // namespace genbound
