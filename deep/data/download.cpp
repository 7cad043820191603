#include "deep/data/download.hpp"

#include <curl/curl.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <memory>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "deep/data/places.hpp"
#include "io/files.hpp"

namespace genbound::deep {
namespace {

constexpr std::size_t md5_digits = 32;
constexpr std::size_t sha256_digits = 64;
/// Six times the largest official archive.
constexpr std::size_t most_bytes = 1U << 30U;

/// Of the same kind as `like`.
std::string checksum_of(std::string_view bytes, std::string_view like) {
  const bool md5 = like.size() == md5_digits;
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), &size, md5 ? EVP_md5() : EVP_sha256(),
                 nullptr) != 1) {
    fail<MachineError>("this system's OpenSSL cannot compute {}", md5 ? "MD5" : "SHA-256");
  }
  return fmt::format("{:02x}", fmt::join(digest.begin(), digest.begin() + size, ""));
}

struct Transfer {
  CURL* curl;
  const ProgressSink& progress;
  std::string bytes;
  /// An exception may not pass through libcurl.
  std::exception_ptr failure;
};

std::size_t receive(char* data, std::size_t /*one*/, std::size_t count, void* context) {
  auto& transfer = *static_cast<Transfer*>(context);
  try {
    curl_off_t total = 0;
    curl_easy_getinfo(transfer.curl, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &total);
    if (transfer.bytes.size() > most_bytes) return 0;
    transfer.bytes.append(data, count);
    if (transfer.progress && total > 0) {
      transfer.progress("downloading",
                        static_cast<double>(transfer.bytes.size()) / static_cast<double>(total));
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
    long status = 0;
    curl_easy_getinfo(transfer.curl, CURLINFO_RESPONSE_CODE, &status);
    fail("{} answered with HTTP status {}; try later, or name a mirror with --url", url, status);
  }
  if (!transfer.bytes.empty()) {
    fail<MachineError>("the download of {} was cut short after {} ({}); run the command again", url,
                       counted(transfer.bytes.size(), "byte"), cause);
  }
  fail<MachineError>("cannot download {}: {}; check the network, or name a mirror with --url", url,
                     cause);
}

std::string get(const std::string& url, const ProgressSink& progress) {
  constexpr long patience_seconds = 60;
  const std::unique_ptr<CURL, void (*)(CURL*)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = handle.get();
  if (curl == nullptr) fail<MachineError>("cannot start libcurl");
  Transfer transfer{curl, progress};
  std::array<char, CURL_ERROR_SIZE> cause{};
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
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
  if (code != CURLE_OK) {
    explain_failure(url, transfer, code,
                    cause[0] != '\0' ? cause.data() : curl_easy_strerror(code));
  }
  return std::move(transfer.bytes);
}

}  // namespace

bool is_checksum(std::string_view text) {
  return (text.size() == md5_digits || text.size() == sha256_digits) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_cached(const Download& download) {
  return type_at(download.file) == std::filesystem::file_type::regular &&
         checksum_of(read_bytes(download.file), download.checksum) == download.checksum;
}

void fetch(const Download& download, const ProgressSink& progress) {
  const std::string url = lower_case(download.url);
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    fail(
        "'{}' does not start with http:// or https://; an archive on this machine needs no "
        "fetching: give it to `genbound deep train` as --data",
        download.url);
  }
  make_folder(folder_of(download.file));
  const std::string bytes = get(download.url, progress);
  if (const std::string found = checksum_of(bytes, download.checksum); found != download.checksum) {
    fail(
        "the {} from {} have the checksum {}, not {}, and were not saved; run the command again, "
        "or for a mirror's repacked archive give the --checksum that the mirror publishes",
        counted(bytes.size(), "byte"), download.url, found, download.checksum);
  }
  write_atomically(download.file, bytes);
}

}  // namespace genbound::deep
