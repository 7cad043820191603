#include "io/log_file.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <sstream>

#include "io/error.hpp"
#include "io/files.hpp"
#include "io/json.hpp"
#include "io/machine.hpp"
#include "io/text.hpp"

namespace genbound {
namespace {

using Values = std::vector<std::optional<double>>;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr JsonLimits log_limits{.fields = 20'000};
constexpr std::size_t longest_name = 2000;

bool spells_nan(std::string_view text) {
  const std::string lower = lower_case(text);
  return lower == "nan" || lower == "-nan";
}

LogFile from_table(Table parsed) {
  const auto table = std::make_shared<const Table>(std::move(parsed));
  return {table->source(), table->names(), [table](std::size_t column) {
            Values values;
            for (const double value : table->numbers(column)) {
              const bool blank =
                  std::isnan(value) && !spells_nan(table->cell(values.size(), column));
              values.push_back(blank ? std::nullopt : std::optional(value));
            }
            return values;
          }};
}

/// Python writes NaN and Infinity bare, which is not JSON. In quotes they are.
std::string quote_non_finite(std::string_view text) {
  std::string json;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (in_string || text[i] != word[0] || !text.substr(i).starts_with(word)) continue;
      json.append("\"").append(word).append("\"");
      i += word.size();
      if (i == text.size()) return json;
      break;
    }
    json += text[i];
    if (in_string && text[i] == '\\' && i + 1 < text.size()) {
      json += text[++i];
    } else if (text[i] == '"') {
      in_string = !in_string;
    }
  }
  return json;
}

/// The records of one document.
std::vector<Json> records_of(Json document) {
  if (document.contains("log_history")) return records_of(std::move(document["log_history"]));
  if (document.is_array()) return std::move(document.get_ref<Json::array_t&>());
  const bool lists = document.is_object() && !document.empty() &&
                     std::all_of(document.begin(), document.end(),
                                 [](const Json& value) { return value.is_array(); });
  if (!lists) return {std::move(document)};
  std::vector<Json> records;
  for (const auto& item : document.items()) {
    records.resize(std::max(records.size(), item.value().size()));
    for (std::size_t r = 0; r < item.value().size(); ++r) records[r][item.key()] = item.value()[r];
  }
  return records;
}

std::vector<Json> json_records(std::string_view raw, const std::string& source) {
  const std::string text = quote_non_finite(raw);
  const std::string_view first_line = trim(text).substr(0, trim(text).find_first_of("\r\n"));
  if (first_line == trim(text) || !Json::accept(first_line))
    return records_of(parse_json(text, source, log_limits));
  std::vector<Json> records;
  for (std::size_t start = 0, line = 1; start < text.size(); ++line) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string_view record = trim(std::string_view(text).substr(start, end - start));
    if (!record.empty())
      records.push_back(parse_json(record, fmt::format("{}, line {}", source, line), log_limits));
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return records;
}

/// Each column's entries, with their record numbers. {"train": {"loss": 1}} is train/loss.
using Entries = std::map<std::string, std::vector<std::pair<std::size_t, Json>>>;

void collect(const Json& object, const std::string& prefix, std::size_t record,
             const std::string& source, Entries& entries) {
  for (const auto& item : object.items()) {
    const std::string name = prefix + std::string(trim(item.key()));
    if (name.size() > longest_name) {
      fail("{}, record {}: the name '{}' is over {} bytes long", source, record + 1,
           shorten(name, 40), longest_name);
    }
    if (item.value().is_object()) {
      collect(item.value(), name + '/', record, source, entries);
    } else if (!item.value().is_null()) {
      entries[name].emplace_back(record, item.value());
    }
  }
}

std::optional<double> number_in(const Json& value, const std::string& place) {
  if (value.is_number()) return value.get<double>();
  const std::string text =
      value.is_string() ? std::string(trim(value.get<std::string>())) : value.dump();
  if (spells_nan(text)) return not_a_number;
  if (is_missing(text)) return std::nullopt;
  if (const auto number = parse_cell(text, DecimalMark::unknown)) return number;
  fail("{}: '{}' is not a number", place, shorten(text, 60));
}

/// A comment, or a Markdown fence. No line of JSON starts like this.
bool is_remark(std::string_view line) {
  return line.starts_with('#') || line.starts_with("//") || line.starts_with("```");
}

/// Their lines stay, empty, so that line numbers in messages are right.
std::string without_remarks(const std::string& text) {
  std::string kept;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line); kept += '\n') {
    if (!is_remark(trim(line))) kept += line;
  }
  return kept;
}

Entries entries_of(const std::vector<Json>& records, const std::string& source) {
  Entries entries;
  for (std::size_t r = 0; r < records.size(); ++r) {
    if (!records[r].is_object())
      fail(R"({}, record {}: expected an object, such as {{"step": 1, "loss": 2.3}})", source,
           r + 1);
    collect(records[r], "", r, source, entries);
  }
  return entries;
}

LogFile from_json(std::string_view text, const std::string& source) {
  const std::vector<Json> records = json_records(text, source);
  const auto entries = std::make_shared<Entries>(entries_of(records, source));
  LogFile log{source};
  for (const auto& [name, column] : *entries) log.names.push_back(name);
  log.values = [entries, source, names = log.names, count = records.size()](std::size_t column) {
    Values values(count);
    for (const auto& [record, value] : entries->at(names[column])) {
      values[record] = number_in(
          value, value.is_number()
                     ? ""
                     : fmt::format("{}, record {}, '{}'", source, record + 1, names[column]));
    }
    return values;
  };
  return log;
}

/// A quoted cell on one line.
std::string cell_of(const Json& value) {
  std::string text = value.is_string() ? value.get<std::string>() : value.dump();
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return fmt::format("\"{}\"", replace_all(text, "\"", "\"\""));
}

}  // namespace

bool looks_like_json(std::string_view text) {
  std::string_view start = trim(text);
  while (is_remark(start)) start = trim(start.substr(std::min(start.find('\n'), start.size())));
  return start.starts_with('{') ||
         (start.starts_with('[') && trim(start.substr(1)).starts_with('{'));
}

Table parse_rows(std::string text, const std::string& source, DecimalMark mark) {
  if (!looks_like_json(text)) return {std::move(text), source, mark};
  const std::vector<Json> records = json_records(without_remarks(text), source);
  const Entries entries = entries_of(records, source);
  if (entries.empty()) fail("{}: no record has a value", source);
  require_memory(10.0 * static_cast<double>(records.size() * entries.size()), source);
  // The first column has no name. It keeps an empty record from passing for an empty line.
  Layout layout{.delimiter = ',', .header_line = 0, .names = {""}, .unit = "record"};
  std::vector<std::string> rows(records.size(), "0");
  for (const auto& [name, column] : entries) {
    layout.names.push_back(name);
    for (std::string& row : rows) row += ',';
    for (const auto& [record, value] : column) rows[record] += cell_of(value);
  }
  return {join(rows, "\n"), source, mark, std::move(layout), 0};
}

LogFile parse_log(std::string text, const std::string& source, DecimalMark mark) {
  const std::uint64_t fingerprint = stable_hash(text);
  LogFile log = looks_like_json(text) ? from_json(without_remarks(text), source)
                                      : from_table(Table(std::move(text), source, mark));
  log.fingerprint = fingerprint;
  return log;
}

LogFile read_log(const std::filesystem::path& path, DecimalMark mark) {
  return parse_log(read_text(path), path.string(), mark);
}

}  // namespace genbound
