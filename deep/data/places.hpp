#pragma once

#include <filesystem>
#include <vector>

namespace genbound::deep {

/// Where downloads are kept: $XDG_CACHE_HOME/genbound, or else ~/.cache/genbound.
std::filesystem::path cache_folder();

/// What is at a path, following links: `not_found` for nothing. Throws if that cannot be told.
std::filesystem::file_type type_at(const std::filesystem::path& path);

/// A folder's entries in the order of their names, less the hidden ones.
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

/// The folder that holds a file: "." for a bare name.
std::filesystem::path folder_of(const std::filesystem::path& file);

}  // namespace genbound::deep
