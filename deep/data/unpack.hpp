#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace genbound::deep {

/// A whole file, inflated if it is gzipped.
std::string read_inflated(const std::filesystem::path& path);

/// Whether the file starts as a gzip, zip or tar file does.
bool is_archive(const std::filesystem::path& path);

/// Gets a file's name, without its folders, and a function that reads its content.
using FileVisitor =
    std::function<void(const std::string& name, const std::function<std::string()>& read)>;

/// Visits the files of a tar or zip archive, gzipped or not. Nothing is written to disk.
void visit_archive(const std::filesystem::path& path, const FileVisitor& visit);

}  // namespace genbound::deep
