#include "io/encoding.hpp"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <boost/iostreams/device/array.hpp>
#include <boost/iostreams/filter/gzip.hpp>
#include <boost/iostreams/stream.hpp>

#include "base/error.hpp"
#include "base/machine.hpp"

namespace genbound {
namespace {

/// In blocks, since ICU counts in 32 bits.
std::string decoded(std::string_view bytes, const char* encoding, std::string_view source) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding, &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  constexpr std::size_t block = 1U << 14U;
  std::array<UChar, 1024> pivot{};
  UChar* pivot_in = pivot.data();
  UChar* pivot_out = pivot.data();
  std::array<char, 4 * block> room{};
  std::string text;
  for (std::size_t at = 0; at < bytes.size() && U_SUCCESS(status) != 0; at += block) {
    const std::string_view piece = bytes.substr(at, block);
    const char* in = piece.data();
    char* out = room.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &out, room.data() + room.size(), &in,
                   in + piece.size(), pivot.data(), &pivot_in, &pivot_out,
                   pivot.data() + pivot.size(), /*reset=*/0,
                   /*flush=*/static_cast<UBool>(at + block >= bytes.size()), &status);
    text.append(room.data(), out);
  }
  if (U_FAILURE(status) != 0) fail("{}: broken {}; the file may be cut short", source, encoding);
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

/// The kind of UTF-16 that ICU's detector finds; null if none. Its other verdicts are not used:
/// they go by the letters of prose, and so take many a table for another language's code page.
const char* utf16_flavour(std::string_view bytes) {
  // It reads only this much, and knows unmarked UTF-16 by Latin characters, which may come later.
  constexpr std::size_t window = 30;
  constexpr std::size_t bytes_examined = 400;
  constexpr int confidence_of_a_stray_zero = 20;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  for (std::size_t at = 0; at < std::min(bytes.size(), bytes_examined); at += window) {
    const std::string_view sample = bytes.substr(at, window);
    ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int>(sample.size()), &status);
    int count = 0;
    const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
    for (int m = 0; m < count; ++m) {
      const char* name = ucsdet_getName(matches[m], &status);
      if (std::string_view(name).starts_with("UTF-16") &&
          ucsdet_getConfidence(matches[m], &status) > confidence_of_a_stray_zero)
        return name;
    }
  }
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

void refuse_foreign(std::string_view bytes, std::string_view source) {
  for (const Foreign& format : foreign_formats) {
    if (!bytes.substr(std::min(format.offset, bytes.size())).starts_with(format.magic)) continue;
    if (format.reader.empty()) fail("{}: this is {}; {}", source, format.name, format.advice);
    fail("{}: this is {}; convert it with pandas.{}(FILE).to_csv('table.csv', index=False)", source,
         format.name, format.reader);
  }
}

bool is_utf8(std::string_view bytes) {
  UChar32 character = 0;
  for (std::size_t at = 0; at < bytes.size() && character >= 0;)
    U8_NEXT(bytes.data(), at, bytes.size(), character);
  return character >= 0;
}

}  // namespace

std::string to_utf8(std::string bytes, std::string_view source) {
  if (is_gzipped(bytes)) bytes = gunzipped(bytes, source);
  refuse_foreign(bytes, source);
  if (const char* flavour = utf16_flavour(bytes)) bytes = decoded(bytes, flavour, source);
  if (const std::size_t zero = bytes.find('\0'); zero != std::string::npos)
    fail("{}: not a text file: it has a zero byte at offset {}", source, zero);
  std::size_t marks = 0;
  while (bytes.compare(marks, 3, "\xEF\xBB\xBF") == 0) marks += 3;
  bytes.erase(0, marks);
  if (is_utf8(bytes)) return bytes;
  return decoded(bytes, "windows-1252", source);
}

}  // namespace genbound
