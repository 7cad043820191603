#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace genbound {

/// A whole text file as UTF-8. Pipes work too.
std::string read_text(const std::filesystem::path& path);

/// A whole file, as it is.
std::string read_bytes(const std::filesystem::path& path);

std::string read_standard_input();

/// Writes the file, and its folders if needed. A reader sees the old content or the new, whole.
void write_atomically(const std::filesystem::path& path, std::string_view content);

/// Makes the folder and its parents, and checks that it can be written.
void make_folder(const std::filesystem::path& path);

}  // namespace genbound
