#include "deep/data/download.hpp"

#include <curl/curl.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "deep/data/places.hpp"
#include "io/file_lock.hpp"

namespace genbound::deep {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t md5_digits = 32;
constexpr std::size_t sha256_digits = 64;
/// Six times the largest official archive.
constexpr std::size_t most_bytes = 1U << 30U;
constexpr long partial_content = 206;
constexpr long range_not_satisfiable = 416;

/// Of the same kind as `like`.
std::string checksum_of(const fs::path& file, std::string_view like) {
  const bool md5 = like.size() == md5_digits;
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  if (!state || EVP_DigestInit_ex(state.get(), md5 ? EVP_md5() : EVP_sha256(), nullptr) != 1)
    fail<MachineError>("this system's OpenSSL cannot compute {}", md5 ? "MD5" : "SHA-256");
  std::ifstream bytes(file, std::ios::binary);
  std::array<char, 1U << 16U> block{};
  while (bytes.read(block.data(), block.size()).gcount() > 0)
    EVP_DigestUpdate(state.get(), block.data(), static_cast<std::size_t>(bytes.gcount()));
  if (!bytes.eof())
    fail("cannot read {}: {}", file.string(), std::generic_category().message(errno));
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  EVP_DigestFinal_ex(state.get(), digest.data(), &size);
  return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + size, ""));
}

/// The bytes that have arrived, on disk and locked. It is removed if there are none in the end.
class PartialFile {
 public:
  explicit PartialFile(fs::path path)
      : path_(std::move(path)), lock_(path_, FileLock::IfTaken::give_up) {
    if (!lock_.held())
      fail<MachineError>("another process is downloading to {}; wait for it", path_.string());
    file_ = std::fopen(path_.c_str(), "ab");
    require_written(file_ != nullptr);
    std::setbuf(file_, nullptr);  // so that a killed process loses nothing
    size_ = fs::file_size(path_);
  }
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile() {
    if (size_ == 0) std::remove(path_.c_str());
    std::fclose(file_);
  }

  const fs::path& path() const { return path_; }
  std::size_t size() const { return size_; }

  void append(const char* data, std::size_t count) {
    require_written(std::fwrite(data, 1, count, file_) == count);
    size_ += count;
  }
  void clear() {
    require_written(ftruncate(fileno(file_), 0) == 0);
    size_ = 0;
  }
  void rename(const fs::path& whole) {
    require_written(fsync(fileno(file_)) == 0);
    require_written(std::rename(path_.c_str(), whole.c_str()) == 0);
  }

 private:
  void require_written(bool written) const {
    if (written) return;
    const int cause = errno;
    throw WriteError(
        fmt::format("cannot write {}: {}", path_.string(), std::generic_category().message(cause)),
        cause == ENOSPC || cause == EDQUOT || cause == EFBIG);
  }

  fs::path path_;
  FileLock lock_;
  std::FILE* file_ = nullptr;
  std::size_t size_ = 0;
};

struct Transfer {
  CURL* curl;
  const ProgressSink& progress;
  PartialFile& partial;
  /// How many of the file's bytes came from an earlier transfer.
  std::size_t kept;
  /// An exception may not pass through libcurl.
  std::exception_ptr failure;

  long status() const {
    long code = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &code);
    return code;
  }
};

std::size_t receive(char* data, std::size_t /*one*/, std::size_t count, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  PartialFile& partial = transfer.partial;
  try {
    if (transfer.kept > 0 && transfer.status() != partial_content) {
      partial.clear();  // this server sends only whole files
      transfer.kept = 0;
    }
    if (partial.size() > most_bytes) {
      partial.clear();
      return 0;
    }
    partial.append(data, count);
    curl_off_t coming = 0;
    curl_easy_getinfo(transfer.curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &coming);
    if (transfer.progress && coming > 0) {
      transfer.progress("downloading", static_cast<double>(partial.size()) /
                                           static_cast<double>(transfer.kept + coming));
    }
    return count;
  } catch (...) {
    transfer.failure = std::current_exception();
    return 0;
  }
}

[[noreturn]] void explain_failure(const std::string& url, const Transfer& transfer, CURLcode code,
                                  const char* cause) {
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  if (code == CURLE_URL_MALFORMAT) fail("{} is not a web address", url);
  if (code == CURLE_WRITE_ERROR) fail("{} sends more than 1 GiB, too much for the archive", url);
  if (code == CURLE_HTTP_RETURNED_ERROR) {
    fail("{} answered with HTTP status {}; try later, or name a mirror with --url", url,
         transfer.status());
  }
  if (transfer.partial.size() > transfer.kept) {
    fail<MachineError>(
        "the download of {} was cut short after {} ({}); the same command goes on from there", url,
        counted(transfer.partial.size(), "byte"), cause);
  }
  fail<MachineError>("cannot download {}: {}; check the network, or name a mirror with --url", url,
                     cause);
}

/// The wheel's libcurl knows only where the system that built it keeps its certificates.
void find_certificates(CURL* curl) {
  // Then those of Debian, of Red Hat and of SUSE.
  for (const char* file : std::initializer_list<const char*>{
           std::getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt",
           "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem"}) {
    if (file == nullptr || access(file, R_OK) != 0) continue;
    curl_easy_setopt(curl, CURLOPT_CAINFO, file);
    return;
  }
}

/// Asks for what the file lacks. True if it still begins with bytes that it had before.
bool get_rest(const std::string& url, PartialFile& partial, const ProgressSink& progress) {
  constexpr long patience_seconds = 60;
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = handle.get();
  if (curl == nullptr) fail<MachineError>("cannot start libcurl");
  Transfer transfer{curl, progress, partial, partial.size()};
  std::array<char, CURL_ERROR_SIZE> cause{};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  find_certificates(curl);
  if (transfer.kept > 0)
    curl_easy_setopt(curl, CURLOPT_RANGE, fmt::format("{}-", transfer.kept).c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, fmt::format("genbound/{}", version()).c_str());
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, patience_seconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, patience_seconds);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, cause.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  const CURLcode code = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, nullptr);
  const bool nothing_follows = transfer.kept > 0 && transfer.status() == range_not_satisfiable;
  if (code != CURLE_OK && !nothing_follows) {
    explain_failure(url, transfer, code,
                    cause[0] != '\0' ? cause.data() : curl_easy_strerror(code));
  }
  return transfer.kept > 0;
}

}  // namespace

bool is_checksum(std::string_view text) {
  return (text.size() == md5_digits || text.size() == sha256_digits) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_cached(const Download& download) {
  return type_at(download.file) == std::filesystem::file_type::regular &&
         checksum_of(download.file, download.checksum) == download.checksum;
}

fs::path partial_file(const Download& download) {
  // Named by the checksum, so that any mirror of the same archive adds to it, and no other.
  return fmt::format("{}.{:.8}.partial", download.file.string(), download.checksum);
}

void fetch(const Download& download, const ProgressSink& progress) {
  const std::string url = lower_case(download.url);
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    fail(
        "'{}' does not start with http:// or https://; an archive on this machine needs no "
        "fetching: give it to `genbound deep train` as --data",
        download.url);
  }
  PartialFile partial(partial_file(download));
  const bool resumed = get_rest(download.url, partial, progress);
  std::string found = checksum_of(partial.path(), download.checksum);
  if (found != download.checksum && resumed) {
    partial.clear();  // the earlier bytes may be the wrong ones
    get_rest(download.url, partial, progress);
    found = checksum_of(partial.path(), download.checksum);
  }
  if (found != download.checksum) {
    const std::size_t bytes = partial.size();
    partial.clear();
    fail(
        "the {} from {} have the checksum {}, not {}, and were not saved; run the command again, "
        "or for a mirror's repacked archive give the --checksum that the mirror publishes",
        counted(bytes, "byte"), download.url, found, download.checksum);
  }
  partial.rename(download.file);
}

}  // namespace genbound::deep
