#include "io/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "io/encoding.hpp"
#include "io/error.hpp"
#include "io/machine.hpp"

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
  const std::string message = fmt::format("cannot write {}: {}", path.string(), cause.message());
  if (cause.value() == ENOSPC || cause.value() == EDQUOT || cause.value() == EFBIG) {
    fail<MachineError>("{}; free some space, or choose another folder with --out", message);
  }
  fail("{}; choose another folder with --out", message);
}

std::string read_all(std::FILE* file, const std::string& source, std::size_t expected_size) {
  require_memory(2 * static_cast<double>(expected_size), source);
  std::string bytes;
  bytes.reserve(expected_size);
  prefer_huge_pages(bytes.data(), expected_size);
  std::array<char, 1U << 16U> buffer{};
  while (const std::size_t got = std::fread(buffer.data(), 1, buffer.size(), file)) {
    bytes.append(buffer.data(), got);
  }
  if (std::ferror(file) != 0) fail("cannot read {}: {}", source, last_error().message());
  return bytes;
}

}  // namespace

std::string read_text(const fs::path& path) {
  return to_utf8(read_bytes(path), path.string());
}

std::string read_bytes(const fs::path& path) {
  std::error_code not_regular;
  const auto size = fs::file_size(path, not_regular);
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) fail("cannot read {}: {}", path.string(), last_error().message());
  return read_all(file.get(), path.string(), not_regular ? 0 : size);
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
  const fs::path partial = fmt::format("{}.{}.partial", path.string(), getpid());
  const File file(std::fopen(partial.c_str(), "wb"));
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0 ||
      std::rename(partial.c_str(), path.c_str()) != 0) {
    const std::error_code cause = last_error();
    std::remove(partial.c_str());
    cannot_write(path, cause);
  }
}

}  // namespace genbound
