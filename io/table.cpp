#include "io/table.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <map>
#include <unordered_map>

#include "io/error.hpp"
#include "io/files.hpp"
#include "io/machine.hpp"
#include "io/records.hpp"
#include "io/text.hpp"
#include "io/threads.hpp"

namespace genbound {
namespace {

constexpr std::size_t longest_cell = (1U << 24U) - 1;
constexpr std::size_t most_columns = 100'000;
constexpr std::size_t rows_examined = 1000;

std::optional<double> parse_truth(std::string_view cell) {
  const std::string lower = lower_case(cell);
  if (lower == "true") return 1;
  return lower == "false" ? std::optional(0.0) : std::nullopt;
}

}  // namespace

Table Table::read(const std::filesystem::path& path, DecimalMark mark) {
  return {read_text(path), path.string(), mark};
}

Table::Table(std::string text, std::string source, DecimalMark mark)
    : text_(std::move(text)),
      source_(std::move(source)),
      given_mark_(mark),
      layout_(detect_layout(text_, source_)) {
  read_rows(layout_.header_line + 1, 0);
  if (rows() == 0) fail("{}: no rows below the header on line {}", source_, layout_.header_line);
}

Table::Table(std::string text, std::string source, DecimalMark mark, Layout layout,
             std::size_t lines_before)
    : text_(std::move(text)),
      source_(std::move(source)),
      given_mark_(mark),
      layout_(std::move(layout)) {
  read_rows(1, lines_before);
}

void Table::read_rows(std::size_t first_line, std::size_t lines_before) {
  // Each piece gets room for a row on every line, so that all can be read at once.
  const std::vector<std::string_view> pieces = cut_at_lines(text_);
  std::vector<std::size_t> starts{0};
  for (const std::string_view piece : pieces) starts.push_back(starts.back() + count_lines(piece));
  const std::size_t width = names().size();
  if (width > most_columns) fail("{}: {} columns; the limit is {}", source_, width, most_columns);
  const std::size_t room = starts.back() + 1;
  require_memory(static_cast<double>(room * width * sizeof(Span) + text_.size()), source_);
  spans_.reset(new Span[room * width]);  // NOLINT(modernize-make-unique)
  prefer_huge_pages(spans_.get(), room * width * sizeof(Span));
  lines_.resize(room);
  std::vector<std::size_t> stored(pieces.size());
  parallel_for(pieces.size(), [&](std::size_t p) {
    stored[p] =
        read_piece(pieces[p], lines_before + starts[p], lines_before + first_line, starts[p]);
  });

  std::size_t rows = 0;
  for (std::size_t p = 0; p < pieces.size(); rows += stored[p++]) {
    std::memmove(&spans_[rows * width], &spans_[starts[p] * width],
                 stored[p] * width * sizeof(Span));
    std::memmove(&lines_[rows], &lines_[starts[p]], stored[p] * sizeof(std::size_t));
  }
  lines_.resize(rows);
  for (std::size_t c = 0; first_evidence_ == DecimalMark::unknown && c < width; ++c) {
    first_evidence_ = evidence_in(c);
  }
}

std::size_t Table::read_piece(std::string_view piece, std::size_t lines_before,
                              std::size_t first_line, std::size_t row) {
  std::size_t stored = 0;
  for (RecordReader reader(piece, layout_.delimiter); reader.next();) {
    const std::size_t line = lines_before + reader.line();
    if (line < first_line) continue;
    if (reader.broken_quote()) fail("{}, line {}: a quote is not closed", source_, line);
    if (!is_header(reader.fields())) stored += store_row(reader.fields(), line, row + stored);
  }
  return stored;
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
  if (fields.size() != width) {
    if (fields[0].starts_with('#') || fields[0] == "```") return 0;  // a comment, or a code fence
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
    if (value.size() > longest_cell) fail("{}, line {}: a cell is over 16 MiB", source_, line);
    const auto offset = static_cast<std::uint64_t>(value.empty() ? 0 : value.data() - text_.data());
    spans_[row * width + c] = {offset, value.size()};
  }
  lines_[row] = line;
  return 1;
}

std::uint64_t Table::fingerprint() const {
  return std::hash<std::string>()(text_);  // several times faster than stable_hash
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

std::string Table::place(std::size_t row, std::size_t column) const {
  return fmt::format("{}, {} {}, column '{}'", source_, layout_.unit, lines_[row], names()[column]);
}

DecimalMark Table::evidence_in(std::size_t column) const {
  for (std::size_t r = 0; r < std::min(rows(), rows_examined); ++r) {
    const DecimalMark mark = decimal_evidence(cell(r, column));
    if (mark != DecimalMark::unknown) return mark;
  }
  return DecimalMark::unknown;
}

DecimalMark Table::decimal_mark(std::size_t column) const {
  if (given_mark_ != DecimalMark::unknown) return given_mark_;
  const DecimalMark own = evidence_in(column);
  return own != DecimalMark::unknown ? own : first_evidence_;
}

bool Table::is_numeric(std::size_t column) const {
  std::size_t present = 0;
  std::size_t numeric = 0;
  for (std::size_t r = 0; r < rows() && present < rows_examined; ++r) {
    if (is_missing(cell(r, column))) continue;
    ++present;
    if (parse_cell(cell(r, column), DecimalMark::point)) ++numeric;
  }
  return 2 * numeric > present;
}

double Table::number(std::size_t row, std::size_t column, DecimalMark mark) const {
  const std::string_view text = cell(row, column);
  if (const auto plain = mark == DecimalMark::comma ? std::nullopt : parse_number(text))
    return *plain;
  if (is_missing(text)) return std::numeric_limits<double>::quiet_NaN();
  if (const auto value = parse_cell(text, mark)) return *value;
  if (const auto truth = parse_truth(text)) return *truth;
  // Python's gap. In a text column it is a category.
  if (lower_case(text) == "none") return std::numeric_limits<double>::quiet_NaN();
  if (!parse_cell(text, DecimalMark::point))
    fail("{}: '{}' is not a number", place(row, column), shorten(text, 60));
  fail("{}: '{}' could have a decimal or a thousands comma; add --decimal comma or --decimal point",
       place(row, column), text);
}

std::vector<std::vector<double>> Table::numbers(const std::vector<std::size_t>& columns) const {
  std::vector<std::vector<double>> values(columns.size());
  std::vector<DecimalMark> marks(columns.size());
  parallel_for(columns.size(), [&](std::size_t c) {
    values[c].reserve(rows());
    prefer_huge_pages(values[c].data(), rows() * sizeof(double));
    values[c].resize(rows());
    marks[c] = decimal_mark(columns[c]);
  });
  // A few rows at a time, so that their text is fetched from memory once for all the columns.
  constexpr std::size_t block = 256;
  parallel_for((rows() + block - 1) / block, [&](std::size_t b) {
    for (std::size_t r = b * block; r < std::min(rows(), (b + 1) * block); ++r) {
      for (std::size_t c = 0; c < columns.size(); ++c)
        values[c][r] = number(r, columns[c], marks[c]);
    }
  });
  return values;
}

std::vector<double> Table::numbers(std::size_t column) const {
  return std::move(numbers(std::vector{column})[0]);
}

Categories Table::categories(std::size_t column) const {
  const DecimalMark mark = decimal_mark(column);
  // Numbers sort by value, before text.
  using Key = std::pair<double, std::string>;
  const auto key_of = [&](std::string_view text) {
    const auto number = parse_cell(text, mark);
    return number ? Key{*number, ""}
                  : Key{std::numeric_limits<double>::infinity(), lower_case(text)};
  };
  std::unordered_map<std::string_view, std::int32_t> code_of;
  std::map<Key, std::vector<std::string_view>> spellings;
  for (std::size_t r = 0; r < rows(); ++r) {
    const std::string_view text = cell(r, column);
    if (code_of.emplace(text, Categories::missing).second && !is_missing(text)) {
      spellings[key_of(text)].push_back(text);
    }
  }
  Categories result;
  for (const auto& [key, texts] : spellings) {
    for (const auto text : texts) code_of[text] = static_cast<std::int32_t>(result.levels.size());
    result.levels.push_back(replace_all(std::string(texts[0]), "\"\"", "\""));
  }
  result.codes.reserve(rows());
  for (std::size_t r = 0; r < rows(); ++r) result.codes.push_back(code_of[cell(r, column)]);
  return result;
}

}  // namespace genbound
