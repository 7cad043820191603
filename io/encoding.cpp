#include "io/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/stream.hpp>
#include <optional>

#include "base/error.hpp"
#include "base/machine.hpp"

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

std::string gunzipped(std::string_view packed, std::string_view source) {
  namespace streams = boost::iostreams;
  streams::stream<streams::array_source> input(packed.data(), packed.size());
  streams::gzip_decompressor inflater;
  std::array<char, 1U << 16U> block{};
  std::string bytes;
  try {
    for (std::streamsize got = 0; (got = inflater.read(input, block.data(), block.size())) > 0;) {
      require_memory(3 * static_cast<double>(bytes.size()), source);
      bytes.append(block.data(), static_cast<std::size_t>(got));
    }
  } catch (const streams::gzip_error&) {
    fail("{}: this gzip file is truncated or damaged; get it again", source);
  }
  return bytes;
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

/// A format that is not read, known by its first bytes.
struct Foreign {
  std::string_view magic;
  std::string_view name;
  /// The pandas function that reads it, or else what to do.
  std::string_view reader;
  std::string_view advice;
  std::size_t offset = 0;
};

constexpr std::array foreign_formats = {
    Foreign{"PK\x03\x04", "a spreadsheet or a zip archive", "", "save it as CSV, or unpack it"},
    Foreign{"\xD0\xCF\x11\xE0", "a spreadsheet", "", "save it as CSV"},
    Foreign{"1AY&SY", "packed by bzip2", "", "pipe it through bzcat", 4},
    Foreign{"\xFD\x37zXZ", "packed by xz", "", "pipe it through xzcat"},
    Foreign{"\x28\xB5\x2F\xFD", "packed by zstd", "", "pipe it through zstdcat"},
    Foreign{"PAR1\x15", "a Parquet file", "read_parquet"},
    Foreign{{"ARROW1\0", 7}, "a Feather or Arrow file", "read_feather"},
    Foreign{{"FEA1\0", 5}, "a Feather file", "read_feather"},
    Foreign{"\xFF\xFF\xFF\xFF", "an Arrow stream", "",
            "convert it with pyarrow.ipc.open_stream(FILE).read_pandas().to_csv('table.csv')"},
    Foreign{"\x89HDF", "an HDF5 file", "read_hdf"},
    Foreign{"\x80\x04\x95", "a Python pickle", "read_pickle"},
    Foreign{"\x80\x05\x95", "a Python pickle", "read_pickle"},
    Foreign{"<stata_dta>", "a Stata file", "read_stata"},
    Foreign{"$FL2@(#)", "an SPSS file", "read_spss"},
    Foreign{"\x93NUMPY", "a NumPy array", "",
            "save it with numpy.savetxt(FILE, array, header='x y', comments='')"},
    Foreign{"SQLite format 3", "an SQLite database", "",
            "export a table with: sqlite3 -csv -header FILE 'select * from NAME'"}};

void refuse_binary(std::string_view bytes, std::string_view source) {
  for (const Foreign& format : foreign_formats) {
    if (!bytes.substr(std::min(format.offset, bytes.size())).starts_with(format.magic)) continue;
    if (format.reader.empty()) fail("{}: this is {}; {}", source, format.name, format.advice);
    fail("{}: this is {}; convert it with pandas.{}(FILE).to_csv('table.csv', index=False)", source,
         format.name, format.reader);
  }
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
  if (is_gzipped(bytes)) bytes = gunzipped(bytes, source);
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
