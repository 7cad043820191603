#include "io/layout.hpp"

#include <algorithm>
#include <map>

#include "io/error.hpp"
#include "io/numbers.hpp"
#include "io/records.hpp"
#include "io/text.hpp"

namespace genbound {
namespace {

constexpr std::size_t records_examined = 300;
constexpr char no_delimiter = '\n';

struct Record {
  std::vector<std::string_view> fields;
  std::size_t line = 0;
  std::size_t filled = 0;   // non-empty fields
  std::size_t extent = 0;   // fields up to the last non-empty one
  std::size_t numbers = 0;  // fields that are numbers
};

/// The first records under one guess of the delimiter.
struct Reading {
  char delimiter;
  std::vector<Record> records;
  std::size_t width = 1;     // the commonest number of fields
  std::size_t agreeing = 0;  // the records that have it
  std::size_t numbers = 0;
};

Record describe(const RecordReader& reader) {
  Record record{.line = reader.line()};
  for (const std::string_view field : reader.fields()) {
    const std::string_view cell = record.fields.emplace_back(unquoted(field));
    if (cell.empty()) continue;
    ++record.filled;
    record.extent = record.fields.size();
    if (parse_cell(cell, DecimalMark::point)) ++record.numbers;
  }
  return record;
}

Reading read_head(std::string_view text, char delimiter) {
  Reading reading{delimiter};
  std::map<std::size_t, std::size_t> widths;
  for (RecordReader reader(text, delimiter);
       reading.records.size() < records_examined && reader.next();) {
    const std::string_view first = reader.fields()[0];
    const bool comment = first.starts_with("# ") && reading.numbers == 0;
    if (comment || unquoted(first).starts_with("sep=")) continue;
    const Record& record = reading.records.emplace_back(describe(reader));
    reading.numbers += record.numbers;
    if (record.fields.size() > 1) ++widths[record.fields.size()];
  }
  for (const auto& [width, count] : widths) {
    if (count < reading.agreeing) continue;
    reading.width = width;
    reading.agreeing = count;
  }
  return reading;
}

/// The delimiter that gives most records one width. Ties go to the one that is rarer in text.
Reading choose_delimiter(std::string_view text) {
  Reading one_column = read_head(text, no_delimiter);
  Reading best{no_delimiter};
  for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
    Reading reading = read_head(text, delimiter);
    // Spaces also occur in titles and padding: they must find more numbers to win.
    const bool excused = delimiter != ' ' || best.agreeing == 0 || reading.numbers > best.numbers;
    if (reading.agreeing > best.agreeing && excused) best = std::move(reading);
  }
  // "1,5" under a single name is one column with a decimal comma.
  const std::size_t whole_lines = one_column.numbers;
  const bool one_number_a_line = 2 * whole_lines >= one_column.records.size() &&
                                 best.agreeing <= whole_lines && whole_lines > 0;
  const bool rarely_split = 3 * best.agreeing < one_column.records.size() && best.numbers == 0;
  return best.agreeing == 0 || one_number_a_line || rarely_split ? one_column : best;
}

/// Titles are narrower than the data, or padded with empty fields to look as wide.
std::size_t find_header(const Reading& reading) {
  const auto& records = reading.records;
  const auto is_data = [](const Record& record) { return record.numbers > 0; };
  if (reading.width == 1) {
    const auto data = std::find_if(records.begin(), records.end(), is_data);
    const bool has_title = data != records.end() && data != records.begin();
    return has_title ? static_cast<std::size_t>(data - records.begin()) - 1 : 0;
  }
  std::size_t extent = 0;
  for (const Record& record : records) {
    if (record.fields.size() == reading.width) extent = std::max(extent, record.extent);
  }
  for (std::size_t r = 0; r < records.size(); ++r) {
    const Record& record = records[r];
    if (record.extent < extent || 2 * record.filled < extent) continue;
    if (record.extent > reading.width && r + 1 < records.size() && !is_data(records[r + 1])) {
      continue;  // a wordy title
    }
    // R writes no name for its column of row names, and some rows may have a stray field.
    const bool named_above = r > 0 && is_data(record) && !is_data(records[r - 1]) &&
                             records[r - 1].filled + 1 == extent && records[r - 1].filled > 1;
    return named_above ? r - 1 : r;
  }
  return 0;
}

}  // namespace

Layout detect_layout(std::string_view text, std::string_view source) {
  const Reading reading = choose_delimiter(text);
  if (reading.records.empty()) fail("{}: the file is empty", source);
  const std::size_t at = find_header(reading);
  const Record& header = reading.records[at];

  // A header may hold numbers, such as years, but not exactly where the rows do.
  if (header.numbers > 0) {
    const bool like_next =
        at + 1 < reading.records.size() && reading.records[at + 1].numbers == header.numbers;
    if (like_next || header.numbers == header.filled) {
      fail("{}, line {}: expected column names, found values; add a header line", source,
           header.line);
    }
  }
  Layout layout{reading.delimiter, header.line};
  const bool row_names = header.fields.size() + 1 == reading.width &&
                         std::all_of(reading.records.begin() + static_cast<std::ptrdiff_t>(at) + 1,
                                     reading.records.end(), [&](const Record& record) {
                                       return record.extent == reading.width;
                                     });
  if (row_names) {
    if (reading.delimiter != ' ' && reading.delimiter != '\t') {
      fail("{}, line {}: {} names, but the rows have {} fields; name every column", source,
           header.line, header.fields.size(), reading.width);
    }
    layout.names.emplace_back();
  }
  for (const std::string_view field : header.fields) {
    layout.names.push_back(replace_all(std::string(field), "\"\"", "\""));
  }
  return layout;
}

}  // namespace genbound
