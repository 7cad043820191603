#include "io/table/markdown.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/numbers.hpp"
#include "io/table/records.hpp"

namespace genbound {
namespace {

using Lines = std::vector<std::string_view>;

bool holds(std::string_view line, std::string_view part) {
  return line.find(part) != std::string_view::npos;
}

/// |---|:-:| or +===+===+. In a row of gaps, the dashes stand alone.
bool is_rule(std::string_view line, bool below_header) {
  if (line.find_first_not_of("-=+|: \t") != std::string_view::npos) return false;
  if (holds(line, "---") || holds(line, "===")) return holds(line, "|") || holds(line, "+");
  return below_header && holds(line, "-") && (holds(line, "|") || holds(line, ":"));
}

bool is_fence(std::string_view line) {
  return line.starts_with("```") || line.starts_with("~~~");
}

/// Below another row, -|-|- is a row of gaps.
bool starts_table(const Lines& lines, std::size_t at) {
  const bool first_row = at == 0 || !holds(lines[at - 1], "|") || is_rule(lines[at - 1], false);
  return at + 1 < lines.size() && holds(lines[at], "|") && !is_rule(lines[at], false) &&
         is_rule(lines[at + 1], first_row);
}

/// Whether a quoted cell is open after the line. One opens only at a field's start, unlike 24".
bool ends_in_quotes(std::string_view line, bool quoted) {
  for (std::size_t at = line.find('"'); at != std::string_view::npos; at = line.find('"', at + 1))
    quoted = !quoted && (at == 0 || holds(",;|\t \"", line.substr(at - 1, 1)));
  return quoted;
}

/// The line of the first table's header. One inside quotes is a cell of a CSV file.
std::optional<std::size_t> first_table(const Lines& lines, bool whole_text) {
  std::optional<std::size_t> in_quotes;
  bool quoted = false;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    quoted = ends_in_quotes(lines[at], quoted);
    if (!quoted) in_quotes.reset();
    if (!starts_table(lines, at)) continue;
    if (!quoted) return at;
    if (!in_quotes) in_quotes = at;
  }
  return whole_text ? in_quotes : std::nullopt;  // A quote that never closes is prose.
}

/// Tables of results often have their best number in bold.
std::string without_emphasis(std::string_view cell) {
  std::string text(trim(cell));
  if (text.starts_with("**") && text.find("**", 2) != std::string::npos)
    text = replace_all(text, "**", "");
  for (const std::string_view mark : {"`", "*", "__", "_"}) {
    if (text.size() <= 2 * mark.size() || !text.starts_with(mark) || !text.ends_with(mark))
      continue;
    const std::string inner = text.substr(mark.size(), text.size() - 2 * mark.size());
    if (mark[0] != '_' || parse_cell(inner, DecimalMark::point)) text = inner;
  }
  return text;
}

std::vector<std::string> markdown_cells(std::string_view line) {
  std::vector<std::string> cells(1);
  for (std::size_t at = line.starts_with('|') ? 1 : 0; at < line.size(); ++at) {
    if (line[at] == '\\' && line.substr(at + 1, 1).find_first_of("|_*") == 0) {
      cells.back() += line[++at];
    } else if (line[at] != '|') {
      cells.back() += line[at];
    } else if (at + 1 < line.size()) {
      cells.emplace_back();
    }
  }
  for (std::string& cell : cells) cell = without_emphasis(cell);
  return cells;
}

}  // namespace

std::optional<Rewritten> from_markdown(std::string_view text, std::string_view source) {
  const auto header =
      first_table(trimmed_lines(text.substr(0, longest_head)), text.size() <= longest_head);
  if (!header) return std::nullopt;
  const Lines lines = trimmed_lines(text);
  const std::size_t first_row = *header + 2;
  Rewritten table{std::string(first_row, '\n'),
                  {.delimiter = '|',
                   .header_line = first_row,
                   .names = markdown_cells(lines[*header]),
                   .rewritten = true}};
  const bool bordered = lines[*header].starts_with('|');
  // The table may itself stand in a fence.
  bool fenced = std::count_if(lines.data(), &lines[*header], is_fence) % 2 != 0;
  bool in_later_code = false;
  bool inside = true;
  bool below_header = false;
  for (std::size_t at = first_row; at < lines.size(); ++at, table.text += '\n') {
    if (is_fence(lines[at])) in_later_code = fenced = !fenced;
    if (is_rule(lines[at], std::exchange(below_header, false))) continue;
    if (!inside && starts_table(lines, at)) {
      fail("{}, line {}: a second table follows that on line {}; keep one of them", source, at + 1,
           *header + 1);
    }
    const std::vector<std::string> cells = markdown_cells(lines[at]);
    below_header = cells == table.layout.names;
    // Past a line of prose or an empty one, only what has the shape of a row is one.
    const bool shaped =
        lines[at].starts_with('|') || (!bordered && cells.size() == table.layout.names.size());
    inside = !in_later_code && holds(lines[at], "|") && (inside || shaped);
    if (inside) table.text += quoted_record(cells, '|');
  }
  return table;
}

}  // namespace genbound
