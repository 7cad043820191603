#include "io/table/layout.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "io/table/records.hpp"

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

  std::string_view at(std::size_t column) const {
    return column < fields.size() ? fields[column] : std::string_view();
  }
};
using Records = std::span<const Record>;

/// The first records under one guess of the delimiter.
struct Reading {
  char delimiter;
  std::vector<Record> records;
  std::size_t width = 1;     // the commonest number of fields
  std::size_t agreeing = 0;  // the lines of the records that have it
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
    if (record.fields.size() > 1) widths[record.fields.size()] += reader.lines();
  }
  for (const auto& [width, count] : widths) {
    if (count < reading.agreeing) continue;
    reading.width = width;
    reading.agreeing = count;
  }
  return reading;
}

/// The delimiter that gives most lines one width. Ties go to the one that is rarer in text.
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
    auto data = std::find_if(records.begin(), records.end(), is_data);
    while (data != records.end() && data - records.begin() > 1 && is_missing(data[-1].at(0)))
      --data;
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

bool is_word(std::string_view cell) {
  return !is_missing(cell) && !parse_cell(cell, DecimalMark::point);
}

/// Whether most of the column's values are numbers.
bool has_numbers(Records rows, std::size_t column) {
  int lead = 0;
  for (const Record& row : rows) {
    if (!is_missing(row.at(column))) lead += is_word(row.at(column)) ? -1 : 1;
  }
  return lead > 0;
}

/// Whether the record has a word where the rows have numbers, as a header does.
bool names_numbers(const Record& record, Records rows) {
  for (std::size_t column = 0; column < record.fields.size(); ++column) {
    if (is_word(record.fields[column]) && has_numbers(rows, column)) return true;
  }
  return false;
}

/// Whether what stands in the header's place is just another row.
bool is_values(const Record& header, Records rows) {
  // A header may hold numbers, such as years, but not exactly where the rows do.
  const bool like_next = !rows.empty() && rows[0].numbers == header.numbers;
  if (header.numbers > 0 && (like_next || header.numbers == header.filled)) return true;
  if (header.fields.size() == 1 || names_numbers(header, rows)) return false;
  std::size_t recurring = 0;
  for (std::size_t column = 0; column < header.fields.size(); ++column) {
    const std::string_view cell = header.fields[column];
    // pandas gives its first column no name.
    const bool gap = is_missing(cell) && (column > 0 || !cell.empty());
    if (gap && header.numbers > 0 && has_numbers(rows, column)) return true;
    const auto repeats = [&](const Record& row) {
      return row.at(column) == cell && row.fields != header.fields;
    };
    if (is_word(cell) && std::any_of(rows.begin(), rows.end(), repeats)) ++recurring;
  }
  return 2 * recurring > header.filled - header.numbers;
}

bool has_repeated_name(const Record& header) {
  std::set<std::string_view> names(header.fields.begin(), header.fields.end());
  names.erase("");
  return names.size() < header.filled;
}

/// pandas writes a row for each level of its columns' names, and then one that names its index.
void join_header_rows(Layout& layout, const Record& header, Records rows) {
  std::size_t count = 0;
  while (count < rows.size() && rows[count].numbers == 0 && rows[count].fields != header.fields &&
         names_numbers(rows[count], rows.subspan(count + 1))) {
    ++count;
  }
  if (count == 0) return;
  const bool names_index = rows[count].numbers == 0 && 2 * rows[count].extent <= header.extent;
  if (!names_index && !has_repeated_name(header)) {
    layout.notes.push_back(fmt::format(
        "line {} has words above numbers; if the header has several rows, keep one of them",
        rows[0].line));
    return;
  }
  for (const Record& row : rows.first(count + (names_index ? 1 : 0))) {
    for (std::size_t column = 0; column < layout.names.size(); ++column)
      layout.names[column] = trim(fmt::format("{} {}", layout.names[column], row.at(column)));
    layout.header_line = row.line;
  }
  layout.notes.push_back(
      fmt::format("the header has several rows, lines {} to {}, so names are joined, as in '{}'",
                  header.line, layout.header_line, layout.names.back()));
}

}  // namespace

Layout detect_layout(std::string_view text, std::string_view source) {
  const Reading reading = choose_delimiter(text);
  if (reading.records.empty()) fail("{}: the file is empty", source);
  const std::size_t at = find_header(reading);
  const Record& header = reading.records[at];
  // A single column needs no bars, so only dashes show below its name.
  const std::string_view first = header.at(0);
  if (reading.width == 1 && at > 0 && first.size() >= 3 &&
      first.find_first_not_of("-=:") == std::string_view::npos)
    return {reading.delimiter, header.line, {std::string(reading.records[at - 1].at(0))}};
  const Records rows = Records(reading.records).subspan(at + 1);
  if (is_values(header, rows)) {
    fail("{}, line {}: expected column names, found values; if the header line is missing, add one",
         source, header.line);
  }
  Layout layout{reading.delimiter, header.line};
  const bool row_names = header.fields.size() + 1 == reading.width &&
                         std::all_of(rows.begin(), rows.end(), [&](const Record& row) {
                           return row.extent == reading.width;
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
  if (!row_names) join_header_rows(layout, header, rows);
  if (layout.notes.empty() && at > 0 && reading.records[at - 1].filled > 1 &&
      has_repeated_name(header)) {
    layout.notes.push_back(fmt::format(
        "names repeat on line {}; if the header has several rows, make them one", header.line));
  }
  return layout;
}

}  // namespace genbound
