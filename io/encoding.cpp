#include "io/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <optional>

#include "io/error.hpp"

namespace genbound {
namespace {

std::optional<std::string> convert(std::string_view bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  std::string text(3 * bytes.size(), '\0');
  char* in = const_cast<char*>(bytes.data());  // iconv only reads it
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return std::nullopt;
  text.resize(text.size() - out_left);
  return text;
}

/// Without a mark, UTF-16 shows as a zero byte beside most characters.
const char* utf16_flavour(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  const std::string_view head = bytes.substr(0, 400);
  std::array<std::size_t, 2> zeros{};
  for (std::size_t i = 0; i < head.size(); ++i) zeros.at(i % 2) += head[i] == '\0' ? 1 : 0;
  if (zeros[1] > head.size() / 4 && zeros[0] == 0) return "UTF-16LE";
  if (zeros[0] > head.size() / 4 && zeros[1] == 0) return "UTF-16BE";
  return nullptr;
}

void refuse_binary(std::string_view bytes, std::string_view source) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    fail("{}: this is a spreadsheet or a zip archive; save it as CSV", source);
  }
  if (bytes.starts_with("\x1F\x8B")) fail("{}: this is a gzip archive; unpack it first", source);
  if (bytes.find('\0') != std::string_view::npos) {
    fail("{}: not a text file: it has a zero byte at offset {}", source, bytes.find('\0'));
  }
}

bool is_utf8(std::string_view bytes) {
  unsigned char high_bits = 0;
  for (const char byte : bytes) high_bits |= static_cast<unsigned char>(byte);
  return high_bits < 0x80 || convert(bytes, "UTF-8").has_value();
}

}  // namespace

std::string to_utf8(std::string bytes, std::string_view source) {
  if (const char* flavour = utf16_flavour(bytes)) {
    auto text = convert(bytes, flavour);
    if (!text) fail("{}: broken UTF-16; the file may be cut short", source);
    bytes = std::move(*text);
  }
  refuse_binary(bytes, source);
  std::size_t marks = 0;
  while (bytes.compare(marks, 3, "\xEF\xBB\xBF") == 0) marks += 3;
  bytes.erase(0, marks);
  if (is_utf8(bytes)) return bytes;
  for (const char* encoding : {"WINDOWS-1252", "ISO-8859-1"}) {
    if (auto text = convert(bytes, encoding)) return std::move(*text);
  }
  fail("{}: unknown text encoding; save it as UTF-8", source);
}

}  // namespace genbound
