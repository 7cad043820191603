#include "io/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "io/encoding.hpp"

namespace genbound {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

std::error_code last_error() {
  return {errno, std::generic_category()};
}

[[noreturn]] void cannot_write(const fs::path& path, std::error_code cause) {
  throw WriteError(fmt::format("cannot write {}: {}", path.string(), cause.message()),
                   cause.value() == ENOSPC || cause.value() == EDQUOT || cause.value() == EFBIG);
}

[[noreturn]] void refuse_size(const std::string& source, std::size_t most) {
  fail("{}: too large: the limit for such a file is {} MiB", source, most >> 20U);
}

/// Stops soon after `most` bytes. A pipe has no size to check beforehand.
std::string read_all(std::FILE* file, const std::string& source, std::size_t expected_size,
                     std::size_t most = no_limit) {
  expected_size = std::min(expected_size, most);
  require_memory(2 * static_cast<double>(expected_size), source);
  std::string bytes;
  bytes.reserve(expected_size);
  prefer_huge_pages(bytes.data(), expected_size);
  std::array<char, 1U << 16U> buffer{};
  while (const std::size_t got = std::fread(buffer.data(), 1, buffer.size(), file)) {
    if (bytes.size() + got > most) refuse_size(source, most);
    if (bytes.size() > expected_size) require_memory(3 * static_cast<double>(bytes.size()), source);
    bytes.append(buffer.data(), got);
  }
  if (std::ferror(file) != 0) fail("cannot read {}: {}", source, last_error().message());
  return bytes;
}

bool fill(const File& file, std::string_view content) {
  return file && std::fwrite(content.data(), 1, content.size(), file.get()) == content.size() &&
         std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0;
}

/// The file gets its name only once it is whole, so a killed process leaves nothing behind. Some
/// file systems, NFS among them, cannot do this.
bool write_unnamed_first(const fs::path& path, std::string_view content) {
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) return false;
  const File file(fdopen(descriptor, "wb"));
  return fill(file, content) &&
         linkat(AT_FDCWD, fmt::format("/proc/self/fd/{}", descriptor).c_str(), AT_FDCWD,
                path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

}  // namespace

bool present(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

std::string read_text(const fs::path& path, std::size_t most_bytes) {
  std::string bytes = read_bytes(path, most_bytes);
  const bool packed = is_gzipped(bytes);
  std::string text = to_utf8(std::move(bytes), path.string());
  if (packed && text.size() > most_bytes) refuse_size(path.string(), most_bytes);
  return text;
}

std::string read_bytes(const fs::path& path, std::size_t most_bytes) {
  std::error_code not_regular;
  const auto size = fs::file_size(path, not_regular);
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) fail("cannot read {}: {}", path.string(), last_error().message());
  return read_all(file.get(), path.string(), not_regular ? 0 : size, most_bytes);
}

std::string read_standard_input() {
  return to_utf8(read_all(stdin, "standard input", 0), "standard input");
}

void make_folder(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (!error && access(path.c_str(), W_OK) != 0) error = last_error();
  if (error) cannot_write(path, error);
}

void write_atomically(const fs::path& path, std::string_view content) {
  if (path.has_parent_path()) make_folder(path.parent_path());
  // Processes on several machines may share a folder, and have the same process number.
  const fs::path partial = fmt::format("{}.{:08x}.partial", path.string(), std::random_device()());
  const bool written = write_unnamed_first(partial, content) ||
                       fill(File(std::fopen(partial.c_str(), "wb")), content);
  if (!written || std::rename(partial.c_str(), path.c_str()) != 0) {
    const std::error_code cause = last_error();
    std::remove(partial.c_str());
    cannot_write(path, cause);
  }
}

bool make_new_folder(const fs::path& path) {
  std::error_code error;
  const bool made = fs::create_directory(path, error);
  if (error) cannot_write(path, error);
  return made;
}

}  // namespace genbound
