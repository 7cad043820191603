#include "io/table/table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <stdexcept>
#include <unordered_map>

#include "base/cancel.hpp"
#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "io/csv.hpp"
#include "io/files.hpp"
#include "io/logs/log_file.hpp"
#include "io/table/arff.hpp"
#include "io/table/markdown.hpp"
#include "io/table/records.hpp"
#include "io/table/spelling.hpp"
#include "io/table/totals.hpp"

namespace genbound {
namespace {

constexpr std::size_t longest_cell = (1U << 24U) - 1;
constexpr std::size_t most_columns = 100'000;

using Spellings = std::vector<std::string_view>;

/// 1.1 and 1.10 may be two versions, and 01 and 1 two codes. 1.0 is only how programs write 1.
bool differ_as_codes(const Spellings& texts) {
  const auto bare = [](std::string_view text) {
    return text.substr(0, text.size() - (text.ends_with(".0") ? 2 : 0));
  };
  return std::any_of(texts.begin(), texts.end(),
                     [&](std::string_view text) { return bare(text) != bare(texts[0]); });
}

std::string merge_note(const std::string& column, const std::vector<std::string>& words,
                       const std::vector<std::string>& numbers) {
  std::vector<std::string> parts;
  if (!words.empty()) {
    parts.push_back(fmt::format(
        "merged what differs only in letter case, a letter's form or a final full stop ({}); "
        "--match-case keeps them apart",
        shorten(join(words, ", "), 80)));
  }
  if (!numbers.empty()) {
    parts.push_back(fmt::format(
        "merged what spells the same number ({}); if those are codes, put a letter before each",
        shorten(join(numbers, ", "), 80)));
  }
  return parts.empty() ? "" : fmt::format("column '{}': {}", column, join(parts, "; "));
}

}  // namespace

Table Table::read(const std::filesystem::path& path, DecimalMark mark) {
  Table table = path == "-" ? parse_rows(read_standard_input(), "standard input", mark)
                            : parse_rows(read_text(path), path.string(), mark);
  leave_out_totals(table);
  return table;
}

Table::Table(std::string text, std::string source, DecimalMark mark) : source_(std::move(source)) {
  std::optional<Rewritten> other = from_arff(text, source_);
  if (!other) other = from_markdown(text, source_);
  if (other) original_ = std::hash<std::string>()(text);
  layout_ = other ? std::move(other->layout) : detect_layout(text, source_);
  text_ = other ? std::move(other->text) : std::move(text);
  notes_ = layout_.notes;
  read_rows(layout_.header_line + 1, 0, mark);
  if (rows() == 0) fail("{}: no rows below the header on line {}", source_, layout_.header_line);
}

Table::Table(std::string text, std::string source, DecimalMark mark, Layout layout,
             std::size_t lines_before)
    : text_(std::move(text)), source_(std::move(source)), layout_(std::move(layout)) {
  read_rows(1, lines_before, mark);
}

Table Table::from_columns(const std::vector<TextColumn>& columns, std::size_t rows,
                          std::string source, DecimalMark mark, std::size_t rows_before) {
  Table table(std::move(source),
              {.delimiter = ',', .header_line = 0, .names = names_of(columns), .unit = "record"});
  table.make_room(rows);
  std::vector<std::size_t> used(columns.size());
  for (std::size_t row = 0; row < rows; ++row) {
    stop_if_cancelled();
    // Nothing parses what stands between the cells, but released fingerprints include it.
    table.text_ += row == 0 ? "0" : "\n0";
    const std::size_t line = table.lines_[row] = rows_before + row + 1;
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const TextColumn& column = columns[c];
      table.text_ += ',';
      const bool has_cell =
          used[c] < column.cells.size() &&
          (column.rows.empty() || (used[c] < column.rows.size() && column.rows[used[c]] == row));
      table.spans_[row * columns.size() + c] =
          has_cell ? table.append_cell(column.cells[used[c]++], line) : Span{};
    }
  }
  for (std::size_t c = 0; c < columns.size(); ++c) {
    const TextColumn& column = columns[c];
    const std::size_t expected = column.rows.empty() ? rows : column.rows.size();
    if (!column.cells.empty() && (used[c] != expected || column.cells.size() != expected))
      throw std::invalid_argument(fmt::format("column '{}' does not fit the rows", column.name));
  }
  table.judge_marks(mark);
  return table;
}

Table::Span Table::append_cell(std::string cell, std::size_t line) {
  std::replace_if(
      cell.begin(), cell.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
  const std::size_t start = text_.size();
  text_ += quoted_cell(std::move(cell));
  return span_of(unquoted(std::string_view(text_).substr(start)), line);
}

Table::Span Table::span_of(std::string_view cell, std::size_t line) const {
  if (cell.size() > longest_cell)
    fail("{}, {} {}: a cell is over the limit of 16 MiB", source_, layout_.unit, line);
  return {static_cast<std::uint64_t>(cell.empty() ? 0 : cell.data() - text_.data()), cell.size()};
}

void Table::make_room(std::size_t rows) {
  const std::size_t width = names().size();
  if (width > most_columns) fail("{}: {} columns; the limit is {}", source_, width, most_columns);
  require_memory(static_cast<double>(rows * width * sizeof(Span) + text_.size()), source_);
  spans_.reset(new Span[rows * width]);  // NOLINT(modernize-make-unique)
  prefer_huge_pages(spans_.get(), rows * width * sizeof(Span));
  lines_.resize(rows);
}

void Table::read_rows(std::size_t first_line, std::size_t lines_before, DecimalMark mark) {
  // Each piece gets room for a row on every line, so that all can be read at once.
  const std::vector<std::string_view> pieces =
      cut_at_lines(std::string_view(text_).substr(0, text_.find_last_not_of(" \r\n") + 1));
  std::vector<std::size_t> starts{0};
  for (const std::string_view piece : pieces) starts.push_back(starts.back() + count_lines(piece));
  const std::size_t width = names().size();
  make_room(starts.back() + 1);
  std::vector<Tally> tallies(pieces.size());
  parallel_for(pieces.size(), [&](std::size_t p) {
    tallies[p] =
        read_piece(pieces[p], lines_before + starts[p], lines_before + first_line, starts[p]);
  });

  std::size_t rows = 0;
  for (std::size_t p = 0; p < pieces.size(); rows += tallies[p++].rows) {
    std::memmove(&spans_[rows * width], &spans_[starts[p] * width],
                 tallies[p].rows * width * sizeof(Span));
    std::memmove(&lines_[rows], &lines_[starts[p]], tallies[p].rows * sizeof(std::size_t));
  }
  lines_.resize(rows);
  note_empty_rows(tallies);
  judge_marks(mark);
}

void Table::judge_marks(DecimalMark given) {
  DecimalMarks marks = judge_decimal_marks(*this, given);
  layout_.mark = marks.of_file;
  marks_ = std::move(marks.columns);
  notes_.insert(notes_.end(), marks.notes.begin(), marks.notes.end());
}

void Table::note_empty_rows(const std::vector<Tally>& tallies) {
  Tally all;
  for (const Tally& tally : tallies) {
    if (all.empty_rows == 0) all.first_empty_line = tally.first_empty_line;
    all.empty_rows += tally.empty_rows;
  }
  // Python's csv module leaves an empty line after every row on Windows.
  const auto uneven = [](std::size_t line, std::size_t next) { return next != line + 2; };
  if (all.empty_rows == 0 ||
      (names().size() == 1 && all.empty_rows == rows() &&
       std::adjacent_find(lines_.begin(), lines_.end(), uneven) == lines_.end())) {
    return;
  }
  add_note(fmt::format("passed over {}, from {} {} on; write NA if they stand for missing values",
                       counted(all.empty_rows, "empty row"), layout_.unit, all.first_empty_line));
}

Table::Tally Table::read_piece(std::string_view piece, std::size_t lines_before,
                               std::size_t first_line, std::size_t row) {
  Tally tally;
  for (RecordReader reader(piece, layout_.delimiter); reader.next_or_empty();) {
    const std::size_t line = lines_before + reader.line();
    const std::vector<std::string_view>& fields = reader.fields();
    if (line < first_line) continue;
    if (reader.broken_quote()) fail("{}, line {}: a quote is not closed", source_, line);
    // "" is how pandas writes a gap in a single column.
    const bool gap = names().size() == 1 && fields.size() == 1 && !fields[0].empty();
    if (gap || !reader.is_empty()) {
      if (!is_header(fields)) tally.rows += store_row(fields, line, row + tally.rows);
    } else if (fields.size() == names().size() && tally.empty_rows++ == 0) {
      tally.first_empty_line = line;
    }
  }
  return tally;
}

/// Files that were joined repeat their header.
bool Table::is_header(const std::vector<std::string_view>& fields) const {
  return std::equal(
      fields.begin(), fields.end(), names().begin(), names().end(),
      [](std::string_view field, const std::string& name) { return unquoted(field) == name; });
}

std::size_t Table::store_row(const std::vector<std::string_view>& fields, std::size_t line,
                             std::size_t row) {
  const std::size_t width = names().size();
  if (fields[0] == "```") return 0;  // a code fence
  if (fields.size() != width) {
    if (fields[0].starts_with('#')) return 0;  // a comment
    const auto filled = [](std::string_view field) { return !field.empty(); };
    const auto named = [](const std::string& name) { return !name.empty(); };
    const auto common = static_cast<std::ptrdiff_t>(std::min(width, fields.size()));
    if (std::any_of(fields.begin() + common, fields.end(), filled) ||
        std::any_of(names().begin() + common, names().end(), named)) {
      fail("{}, line {}: {}, but the header has {}", source_, line, counted(fields.size(), "field"),
           width);
    }
  }
  for (std::size_t c = 0; c < width; ++c) {
    const std::string_view value = c < fields.size() ? unquoted(fields[c]) : std::string_view();
    spans_[row * width + c] = span_of(value, line);
  }
  lines_[row] = line;
  return 1;
}

void Table::leave_out(const std::vector<std::size_t>& rows) {
  const std::size_t width = names().size();
  std::size_t kept = 0;
  for (std::size_t row = 0; row < lines_.size(); ++row) {
    if (std::binary_search(rows.begin(), rows.end(), row)) continue;
    std::memmove(&spans_[kept * width], &spans_[row * width], width * sizeof(Span));
    lines_[kept++] = lines_[row];
  }
  lines_.resize(kept);
}

std::uint64_t Table::fingerprint() const {
  // Several times faster than stable_hash.
  return original_ ? *original_ : std::hash<std::string>()(text_);
}

std::optional<std::size_t> Table::find(std::string_view name) const {
  for (const bool exact : {true, false}) {
    std::vector<std::size_t> matches;
    for (std::size_t c = 0; c < names().size(); ++c) {
      if (exact ? names()[c] == name : comparable_name(names()[c]) == comparable_name(name)) {
        matches.push_back(c);
      }
    }
    if (matches.size() > 1) {
      fail("{}: columns {} and {} are both named '{}'; rename one", source_, matches[0] + 1,
           matches[1] + 1, name);
    }
    if (!matches.empty()) return matches[0];
  }
  return std::nullopt;
}

std::size_t Table::column(std::string_view name) const {
  if (const auto found = find(name)) return *found;
  fail("{}: no column '{}'; {}", source_, name, suggestion(name, names()));
}

std::string_view Table::cell(std::size_t row, std::size_t column) const {
  const Span span = spans_[row * names().size() + column];
  return {text_.data() + span.offset, span.length};
}

std::string Table::row_name(std::size_t row) const {
  return fmt::format("{} {}", layout_.unit, lines_[row]);
}

std::string Table::place(std::size_t row, std::size_t column) const {
  return fmt::format("{}, {}, column '{}'", source_, row_name(row), names()[column]);
}

void Table::refuse_as_ambiguous(std::size_t row, std::size_t column) const {
  const std::string_view text = cell(row, column);
  fail("{}: '{}' could have a decimal or a thousands {}; add --decimal comma or --decimal point",
       place(row, column), text, text.find(',') != std::string_view::npos ? "comma" : "point");
}

bool Table::is_numeric(std::size_t column) const {
  if (holds_lists(column)) return false;
  std::size_t present = 0;
  std::size_t numeric = 0;
  for (std::size_t r = 0; r < rows() && present < rows_examined; ++r) {
    if (is_missing(cell(r, column))) continue;
    ++present;
    if (parse_cell(cell(r, column), DecimalMark::point)) ++numeric;
  }
  return 2 * numeric > present;
}

double Table::number(std::size_t row, std::size_t column) const {
  const DecimalMark mark = decimal_mark(column);
  const std::string_view text = cell(row, column);
  if (const auto plain = is_point_decimal(mark) ? parse_number(text) : std::nullopt) return *plain;
  if (is_missing(text)) return std::numeric_limits<double>::quiet_NaN();
  if (const auto value = parse_cell(text, mark)) return *value;
  if (const auto truth = parse_truth(text)) return *truth ? 1 : 0;
  // Python's gap. In a text column it is a category.
  if (lower_case(text) == "none") return std::numeric_limits<double>::quiet_NaN();
  if (!parse_cell(text, DecimalMark::point))
    fail("{}: '{}' is not a number", place(row, column), shorten(text, 60));
  refuse_as_ambiguous(row, column);
}

std::vector<std::vector<double>> Table::numbers(const std::vector<std::size_t>& columns) const {
  std::vector<std::vector<double>> values(columns.size());
  parallel_for(columns.size(), [&](std::size_t c) {
    values[c].reserve(rows());
    prefer_huge_pages(values[c].data(), rows() * sizeof(double));
    values[c].resize(rows());
  });
  // A few rows at a time, so that their text is fetched from memory once for all the columns.
  constexpr std::size_t block = 256;
  parallel_for((rows() + block - 1) / block, [&](std::size_t b) {
    for (std::size_t r = b * block; r < std::min(rows(), (b + 1) * block); ++r) {
      for (std::size_t c = 0; c < columns.size(); ++c) values[c][r] = number(r, columns[c]);
    }
  });
  return values;
}

std::vector<double> Table::numbers(std::size_t column) const {
  return std::move(numbers(std::vector{column})[0]);
}

Categories Table::categories(std::size_t column, LetterCase letter_case) const {
  // Numbers sort by value, before text.
  using Key = std::pair<double, std::string>;
  const auto key_of = [&](std::string_view text) {
    const auto number = holds_lists(column) ? std::nullopt : parse_cell(text, decimal_mark(column));
    if (number) return Key{*number, digits_beyond_double(text)};
    return Key{std::numeric_limits<double>::infinity(), category_key(text, letter_case)};
  };
  std::unordered_map<std::string_view, std::int32_t> code_of;
  std::map<Key, Spellings> spellings;
  for (std::size_t r = 0; r < rows(); ++r) {
    const std::string_view text = cell(r, column);
    if (code_of.emplace(text, Categories::missing).second && !is_missing(text)) {
      spellings[key_of(text)].push_back(text);
    }
  }
  Categories result;
  std::vector<std::string> words;
  std::vector<std::string> numbers;
  for (const auto& [key, texts] : spellings) {
    for (const auto text : texts) code_of[text] = static_cast<std::int32_t>(result.levels.size());
    result.levels.push_back(replace_all(std::string(texts[0]), "\"\"", "\""));
    const bool is_word = std::isinf(key.first);
    if (texts.size() > 1 && (is_word ? letter_case == LetterCase::merge : differ_as_codes(texts)))
      (is_word ? words : numbers).push_back(fmt::format("'{}'", fmt::join(texts, "' = '")));
  }
  result.note = merge_note(names()[column], words, numbers);
  result.codes.reserve(rows());
  for (std::size_t r = 0; r < rows(); ++r) result.codes.push_back(code_of[cell(r, column)]);
  return result;
}

}  // namespace genbound
