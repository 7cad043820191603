#include "io/table/arff.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "io/table/records.hpp"

namespace genbound {
namespace {

bool is_arff_content(std::string_view line) {
  return !line.empty() && !line.starts_with('%');
}

bool declares(std::string_view line, std::string_view keyword) {
  return lower_case(line.substr(0, line.find_first_of(" \t"))) == keyword;
}

/// Takes a name or a value off the front: what is in either kind of quotes, or up to one of `ends`.
/// Empty if the quote is not closed.
std::optional<std::string> take_token(std::string_view& rest, std::string_view ends) {
  std::string token;
  if (!rest.starts_with('\'') && !rest.starts_with('"')) {
    token = rest.substr(0, rest.find_first_of(ends));
    rest.remove_prefix(token.size());
    return token;
  }
  for (std::size_t at = 1; at < rest.size(); ++at) {
    if (rest[at] == rest[0]) {
      rest = trim(rest.substr(at + 1));
      return token;
    }
    token += rest[at] == '\\' && at + 1 < rest.size() ? rest[++at] : rest[at];
  }
  return std::nullopt;
}

std::optional<std::vector<std::string>> arff_values(std::string_view line) {
  std::vector<std::string> values;
  while (const auto value = take_token(line, ",\t")) {
    values.push_back(*value);
    if (line.empty()) return values;
    line = trim(line.substr(line.starts_with(',') ? 1 : 0));
  }
  return std::nullopt;
}

}  // namespace

std::optional<Rewritten> from_arff(std::string_view text, std::string_view source) {
  std::vector<std::string_view> lines = trimmed_lines(text.substr(0, longest_head));
  const auto first = std::find_if(lines.begin(), lines.end(), is_arff_content);
  if (first == lines.end() || !declares(*first, "@relation")) return std::nullopt;
  lines = trimmed_lines(text);
  Rewritten table{"", {.delimiter = ',', .header_line = 0, .rewritten = true}};
  for (std::size_t at = 0; at < lines.size(); ++at, table.text += '\n') {
    const std::string_view line = lines[at];
    if (!is_arff_content(line)) continue;
    const auto closed = [&](auto tokens) {
      if (!tokens) fail("{}, line {}: a quote is not closed", source, at + 1);
      return std::move(*tokens);
    };
    if (table.layout.header_line > 0) {
      if (line.starts_with('{')) {
        fail(
            "{}, line {}: sparse ARFF is not read; convert it with Weka's SparseToNonSparse filter",
            source, at + 1);
      }
      table.text += quoted_record(closed(arff_values(line)), ',');
    } else if (constexpr std::string_view keyword = "@attribute"; declares(line, keyword)) {
      std::string_view rest = trim(line.substr(keyword.size()));
      table.layout.names.push_back(closed(take_token(rest, " \t{")));
    } else if (declares(line, "@data")) {
      table.layout.header_line = at + 1;
    }
  }
  if (table.layout.header_line == 0 || table.layout.names.empty())
    fail("{}: an ARFF file needs @attribute lines, and then @data", source);
  return table;
}

}  // namespace genbound
