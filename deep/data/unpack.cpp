#include "deep/data/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <vector>

#include "base/error.hpp"
#include "base/machine.hpp"

namespace genbound::deep {
namespace {

namespace fs = std::filesystem;

constexpr unsigned block_size = 1U << 18U;
/// Five times the largest official archive. A small packed file can hold far more.
constexpr std::size_t most_unpacked = 1U << 30U;

[[noreturn]] void refuse_as_too_large(const fs::path& path) {
  fail("{} unpacks to over 1 GiB; unpack it yourself, and name that folder", path.string());
}

/// A file's blocks, inflated by zlib, since libarchive does not check a gzip file's checksum.
class Inflater {
 public:
  explicit Inflater(const fs::path& path)
      : path_(path), file_(gzopen(path.c_str(), "rb"), gzclose) {
    if (!file_) fail("cannot read {}: {}", path.string(), std::strerror(errno));
    gzbuffer(file_.get(), block_size);
  }

  /// Empty at the end, and after a fault.
  std::string_view next() {
    if (inflated_ > most_unpacked || status_ != Z_OK) return {};
    const std::size_t got = std::max(gzread(file_.get(), block_.data(), block_size), 0);
    gzerror(file_.get(), &status_);  // From zlib 1.3.2, the next read forgets a truncation.
    if (gzdirect(file_.get()) == 0) inflated_ += got;
    return {block_.data(), got};
  }

  /// Reads on to the end, where the checksum is, and throws if the file was not whole.
  void finish() {
    while (!next().empty()) {
    }
    if (inflated_ > most_unpacked) refuse_as_too_large(path_);
    if (status_ == Z_ERRNO) fail("cannot read {}: {}", path_.string(), std::strerror(errno));
    if (status_ != Z_OK) {
      fail("{} is {}; get it again", path_.string(),
           status_ == Z_BUF_ERROR ? "truncated" : "damaged");
    }
  }

 private:
  fs::path path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::vector<char> block_ = std::vector<char>(block_size);
  std::size_t inflated_ = 0;
  int status_ = Z_OK;
};

/// Joins blocks up to an empty one.
std::string gather(const std::function<std::string_view()>& next, const fs::path& source) {
  std::string bytes;
  for (std::string_view block = next(); !block.empty(); block = next()) {
    require_memory(3 * static_cast<double>(bytes.size()), source.string());
    bytes += block;
  }
  return bytes;
}

la_ssize_t feed(archive* /*reader*/, void* inflater, const void** start) {
  const std::string_view block = static_cast<Inflater*>(inflater)->next();
  *start = block.data();
  return static_cast<la_ssize_t>(block.size());
}

}  // namespace

std::string read_inflated(const fs::path& path) {
  Inflater inflater(path);
  std::string bytes = gather([&] { return inflater.next(); }, path);
  inflater.finish();
  return bytes;
}

bool is_archive(const fs::path& path) {
  constexpr std::size_t tar_mark = 257;
  std::string head(tar_mark + 5, '\0');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  return head.starts_with("\x1f\x8b") || head.starts_with("PK\x03\x04") || head.ends_with("ustar");
}

void visit_archive(const fs::path& path, const FileVisitor& visit) {
  Inflater inflater(path);
  const std::unique_ptr<archive, int (*)(archive*)> reader(archive_read_new(), archive_read_free);
  const auto refuse = [&] {
    inflater.finish();
    const char* cause = archive_error_string(reader.get());
    fail("cannot unpack {}: {}", path.string(), cause != nullptr ? cause : "it is damaged");
  };
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip_streamable(reader.get());
  if (archive_read_open(reader.get(), &inflater, nullptr, feed, nullptr) != ARCHIVE_OK) refuse();

  std::vector<char> block(block_size);
  std::size_t unpacked = 0;
  const auto next_block = [&] {
    const la_ssize_t got = archive_read_data(reader.get(), block.data(), block.size());
    if (got < 0) refuse();
    unpacked += got;
    if (unpacked > most_unpacked) refuse_as_too_large(path);
    return std::string_view(block.data(), got);
  };
  archive_entry* entry = nullptr;
  for (int status = 0; (status = archive_read_next_header(reader.get(), &entry)) != ARCHIVE_EOF;) {
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) refuse();
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr || archive_entry_filetype(entry) != AE_IFREG) continue;
    try {
      visit(fs::path(name).filename().string(), [&] { return gather(next_block, path); });
    } catch (const InputError&) {
      inflater.finish();  // Damage to the archive is the better explanation.
      throw;
    }
  }
  inflater.finish();
}

}  // namespace genbound::deep
