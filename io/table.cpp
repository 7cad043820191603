#include "io/table.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <unordered_map>

#include "io/error.hpp"
#include "io/files.hpp"
#include "io/records.hpp"
#include "io/text.hpp"

namespace genbound {
namespace {

constexpr std::size_t longest_cell = (1U << 24U) - 1;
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
  columns_.resize(names().size());
  for (RecordReader reader(text_, layout_.delimiter); reader.next();) {
    if (reader.line() < first_line) continue;
    const std::size_t line = lines_before + reader.line();
    if (reader.broken_quote()) fail("{}, line {}: a quote is not closed", source_, line);
    if (!is_header(reader.fields())) add_row(reader.fields(), line);
  }
}

/// Files that were joined repeat their header.
bool Table::is_header(const std::vector<std::string_view>& fields) const {
  return std::equal(
      fields.begin(), fields.end(), names().begin(), names().end(),
      [](std::string_view field, const std::string& name) { return unquoted(field) == name; });
}

void Table::add_row(const std::vector<std::string_view>& fields, std::size_t line) {
  const std::size_t width = names().size();
  if (fields.size() != width) {
    if (fields[0].starts_with('#') || fields[0] == "```") return;  // a comment, or a code fence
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
    columns_[c].push_back({offset, value.size()});
  }
  lines_.push_back(line);
}

std::uint64_t Table::fingerprint() const {
  return stable_hash(text_);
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
  const Span span = columns_[column][row];
  return {text_.data() + span.offset, span.length};
}

std::string Table::place(std::size_t row, std::size_t column) const {
  return fmt::format("{}, line {}, column '{}'", source_, lines_[row], names()[column]);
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
  DecimalMark mark = evidence_in(column);
  for (std::size_t c = 0; mark == DecimalMark::unknown && c < names().size(); ++c) {
    mark = evidence_in(c);
  }
  return mark;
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

std::vector<double> Table::numbers(std::size_t column) const {
  const DecimalMark mark = decimal_mark(column);
  std::vector<double> values(rows(), std::numeric_limits<double>::quiet_NaN());
  for (std::size_t r = 0; r < rows(); ++r) {
    const std::string_view text = cell(r, column);
    if (is_missing(text)) continue;
    auto value = parse_cell(text, mark);
    if (!value) value = parse_truth(text);
    if (value) {
      values[r] = *value;
    } else if (parse_cell(text, DecimalMark::point)) {
      fail(
          "{}: '{}' could have a decimal or a thousands comma; add --decimal comma or "
          "--decimal point",
          place(r, column), text);
    } else if (lower_case(text) != "none") {  // Python's gap; in a text column it is a category
      fail("{}: '{}' is not a number", place(r, column), shorten(text, 60));
    }
  }
  return values;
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
