#include "io/table/decimal_marks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/threads.hpp"
#include "io/table/table.hpp"

namespace genbound {
namespace {

/// 64,32 or (100,) or 0,1. Nobody lists 05, and 0,25 is a quarter.
bool could_be_list(std::string_view cell) {
  if (cell.starts_with('(') && cell.ends_with(')')) cell = cell.substr(1, cell.size() - 2);
  if (cell.ends_with(',')) cell.remove_suffix(1);
  if (cell.find_first_not_of("0123456789, ") != std::string_view::npos) return false;
  const std::vector<std::string> members = split(cell, ',');
  if (members.size() == 2 && members[0] == "0" && members[1].size() > 1) return false;
  return std::all_of(members.begin(), members.end(), [](std::string_view member) {
    member = trim(member);
    return member == "0" ||
           (!member.empty() && member[0] != '0' && member.find(' ') == std::string_view::npos);
  });
}

/// What the cells of one column show.
struct Evidence {
  DecimalMark proven = DecimalMark::unknown;
  /// A cell that is a list, or else has a decimal comma: 64,32.
  std::string_view list_or_comma;
  /// A cell that is a number with either mark: 1,234 or 1.234.
  std::string_view either_way;
  /// A cell that is a list, or else has thousands, if no other cell rules lists out: 256,128.
  std::string_view list_or_thousands;
  /// Whether a cell can only be a list: 1,2,3.
  bool sure_list = false;
  bool mostly_lists = false;
};

Evidence evidence_in(const Table& table, std::size_t column) {
  Evidence found;
  std::size_t present = 0;
  std::size_t lists = 0;
  bool thousands = false;
  bool other_numbers = false;
  for (std::size_t row = 0; row < std::min(table.rows(), rows_examined); ++row) {
    const std::string_view cell = table.cell(row, column);
    present += cell.empty() ? 0 : 1;
    if (cell.find_first_of(".,") == std::string_view::npos) continue;
    const std::string mean = without_spread(cell);
    const DecimalMark shown = decimal_evidence(mean);
    const bool list = could_be_list(cell);
    if (!list && shown != DecimalMark::unknown) return {.proven = shown};
    const bool either_way = shown == DecimalMark::unknown && parse_cell(mean, DecimalMark::point);
    if (either_way) found.either_way = cell;
    other_numbers = other_numbers || (either_way && !list);
    if (!list) continue;
    ++lists;
    if (shown == DecimalMark::comma && found.list_or_comma.empty()) found.list_or_comma = cell;
    if ((either_way || shown == DecimalMark::point) && found.list_or_thousands.empty())
      found.list_or_thousands = cell;
    thousands = thousands || shown == DecimalMark::point;
    found.sure_list = found.sure_list || (shown == DecimalMark::unknown && !either_way);
  }
  const bool commas = !found.list_or_comma.empty();
  if (commas && other_numbers) return {.proven = DecimalMark::comma};
  found.sure_list = found.sure_list || (commas && thousands);
  found.mostly_lists = 2 * lists >= present;
  if (other_numbers || !found.mostly_lists) found.list_or_thousands = {};
  // JSON's numbers have no thousands.
  const bool json =
      table.layout().unit == "record" && found.either_way.find('.') != std::string_view::npos;
  if (json || (thousands && !found.sure_list)) found.proven = DecimalMark::point;
  return found;
}

struct FileMark {
  DecimalMark mark;
  bool in_doubt;
};

FileMark mark_of_file(const std::vector<Evidence>& columns, char delimiter) {
  const auto any = [&](auto test) { return std::any_of(columns.begin(), columns.end(), test); };
  const bool point = any([](const Evidence& e) { return e.proven == DecimalMark::point; });
  const bool comma = any([](const Evidence& e) { return e.proven == DecimalMark::comma; });
  if (point != comma)
    return {point ? DecimalMark::point : DecimalMark::comma, comma && delimiter == ','};
  if (!comma && !any([](const Evidence& e) { return !e.list_or_comma.empty() && !e.sure_list; }))
    return {DecimalMark::unknown, false};
  // The columns disagree, or may be lists. Files with a decimal comma avoid it as their separator.
  if (delimiter == ';' || columns.size() == 1) return {DecimalMark::comma, true};
  if (delimiter != ',') return {DecimalMark::disputed, true};
  const bool has_points =
      any([](const Evidence& e) { return e.either_way.find('.') != std::string_view::npos; });
  return {point || has_points ? DecimalMark::point : DecimalMark::unknown, true};
}

}  // namespace

DecimalMarks judge_decimal_marks(const Table& table, DecimalMark given) {
  std::vector<Evidence> evidence(table.names().size());
  parallel_for(evidence.size(), [&](std::size_t c) { evidence[c] = evidence_in(table, c); });
  const DecimalMark known = given != DecimalMark::unknown ? given : table.layout().mark;
  const FileMark file = known != DecimalMark::unknown
                            ? FileMark{known, false}
                            : mark_of_file(evidence, table.layout().delimiter);
  DecimalMarks marks{file.mark == DecimalMark::disputed ? DecimalMark::unknown : file.mark};
  for (std::size_t c = 0; c < evidence.size(); ++c) {
    const Evidence& own = evidence[c];
    const auto note = [&](std::string_view cell, std::string_view reading, std::string_view flag) {
      if (given != DecimalMark::unknown) return;
      marks.notes.push_back(fmt::format("column '{}': '{}' is read as {}; if not, add --decimal {}",
                                        table.names()[c], cell, reading, flag));
    };
    const bool commas = !own.list_or_comma.empty();
    ColumnMark& column = marks.columns.emplace_back(ColumnMark{
        marks.of_file,
        own.mostly_lists && (own.sure_list || (commas && file.mark == DecimalMark::point))});
    if (column.lists) {
      if (!own.sure_list) note(own.list_or_comma, "a list", "comma");
    } else if (own.proven != DecimalMark::unknown) {
      column.mark = own.proven;
    } else if (commas) {
      column.mark = DecimalMark::comma;
      if (file.mark != DecimalMark::comma) note(own.list_or_comma, "a number, not a list", "point");
    } else if (!own.either_way.empty() && file.in_doubt) {
      column.mark = file.mark;
      if (const auto value = parse_cell(without_spread(own.either_way), file.mark))
        note(own.either_way, exact_text(*value),
             file.mark == DecimalMark::point ? "comma" : "point");
    }
    if (given == DecimalMark::unknown && !column.lists && column.mark == DecimalMark::point &&
        !own.list_or_thousands.empty()) {
      marks.notes.push_back(fmt::format(
          "column '{}': '{}' is read as one number with thousands; if it is a list, put it in "
          "square brackets",
          table.names()[c], own.list_or_thousands));
    }
    if (given != DecimalMark::unknown) column.mark = given;
  }
  return marks;
}

}  // namespace genbound
