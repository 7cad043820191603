#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace genbound {

inline constexpr std::size_t no_limit = std::string::npos;

/// Whether anything is there. A place that cannot be looked at holds nothing.
bool present(const std::filesystem::path& path);

/// A whole text file, gzipped or not, as UTF-8. Pipes work too. One over `most_bytes` is an
/// InputError.
std::string read_text(const std::filesystem::path& path, std::size_t most_bytes = no_limit);

/// A whole file, as it is.
std::string read_bytes(const std::filesystem::path& path, std::size_t most_bytes = no_limit);

std::string read_standard_input();

/// Writes the file, and its folders if needed. A reader sees the old content or the new, whole.
/// This and the next two throw WriteError.
void write_atomically(const std::filesystem::path& path, std::string_view content);

/// Makes the folder and its parents, and checks that it can be written.
void make_folder(const std::filesystem::path& path);

/// False if it is there already.
bool make_new_folder(const std::filesystem::path& path);

}  // namespace genbound
