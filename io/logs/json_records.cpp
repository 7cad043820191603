#include "io/logs/json_records.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <map>
#include <sstream>

#include "base/error.hpp"
#include "base/text.hpp"

namespace genbound {
namespace {

constexpr JsonLimits log_limits{.fields = 20'000};

/// Whether the parser would round this whole number to a double, and so merge it with others.
bool is_over_64_bits(std::string_view number) {
  const auto overflows = [&](auto value) {
    const char* end = number.data() + number.size();
    const auto result = std::from_chars(number.data(), end, value);
    return result.ec == std::errc::result_out_of_range && result.ptr == end;
  };
  return number.starts_with('-') ? overflows(std::int64_t{}) : overflows(std::uint64_t{});
}

/// Python writes NaN and Infinity bare, which is not JSON, and whole numbers of any length. In
/// quotes, all come through the parser as they are.
std::string quote_odd_numbers(std::string_view text) {
  const auto in_word = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '+' || c == '.';
  };
  std::string json;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (!in_string && in_word(text[i])) {
      const std::string_view rest = text.substr(i);
      const std::string_view word(rest.begin(),
                                  std::find_if_not(rest.begin(), rest.end(), in_word));
      const bool odd =
          word == "NaN" || word == "Infinity" || word == "-Infinity" || is_over_64_bits(word);
      json.append(odd ? "\"" : "").append(word).append(odd ? "\"" : "");
      i += word.size() - 1;
      continue;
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

template <class Test>
bool all_items(const Json& list_or_object, Test test) {
  return list_or_object.is_structured() && !list_or_object.empty() &&
         std::all_of(list_or_object.begin(), list_or_object.end(), test);
}

bool is_list(const Json& value) {
  return value.is_array();
}

/// As pandas names its rows.
bool has_numbers_for_keys(const Json& value) {
  if (!value.is_object() || value.empty()) return false;
  const auto& fields = value.get_ref<const Json::object_t&>();
  return std::all_of(fields.begin(), fields.end(), [](const auto& field) {
    return field.first.find_first_not_of("0123456789") == std::string::npos;
  });
}

std::vector<Json> records_of_rows(const Json& names, const Json& rows, const std::string& source) {
  std::vector<Json> records;
  for (const Json& row : rows) {
    if (!row.is_array() || row.size() != names.size()) {
      fail("{}, record {}: expected a list of {}", source, records.size() + 1,
           counted(names.size(), "value"));
    }
    Json& record = records.emplace_back(Json::object());
    for (std::size_t c = 0; c < names.size(); ++c)
      record[names[c].is_string() ? names[c].get<std::string>() : names[c].dump()] = row[c];
  }
  return records;
}

std::vector<Json> records_of_list(Json list, const std::string& source) {
  if (all_items(list, is_list)) {
    const Json& first = list[0];
    const bool starts_with_time = first.size() == 3 && first[0].is_number() && first[0] > 1e9;
    if (starts_with_time) return records_of_rows({"Wall time", "Step", "Value"}, list, source);
    fail("{}: a list of lists does not name its columns; from pandas, save with orient='records'",
         source);
  }
  if (all_items(list, [](const Json& value) { return value.is_primitive(); })) {
    for (Json& value : list) value = Json{{"value", value}};
  }
  return std::move(list.get_ref<Json::array_t&>());
}

/// Each column is a list, or an object by row number. Settings beside them are left out.
std::vector<Json> records_of_columns(const Json& columns) {
  std::vector<Json> records;
  std::map<std::string, std::size_t> places;
  for (const auto& column : columns.items()) {
    if (!column.value().is_array() && !has_numbers_for_keys(column.value())) continue;
    for (const auto& cell : column.value().items()) {
      const std::size_t r = places.emplace(cell.key(), places.size()).first->second;
      records.resize(places.size());
      records[r][column.key()] = cell.value();
    }
  }
  return records;
}

std::vector<Json> records_of(Json document, const std::string& source) {
  if (document.is_array()) return records_of_list(std::move(document), source);
  if (!document.is_object()) return {std::move(document)};
  if (is_list(document.value("columns", Json())) && document.contains("data"))
    return records_of_rows(document["columns"], document["data"], source);
  const auto is_object = [](const Json& value) { return value.is_object(); };
  if (document.contains("log_history"))
    return records_of(std::move(document["log_history"]), source);
  bool lists_losses = false;
  for (const auto& item : document.items())
    lists_losses |=
        is_list(item.value()) && lower_case(item.key()).find("loss") != std::string::npos;
  if (lists_losses) return records_of_columns(document);
  for (const char* key : {"history", "metrics", "logs", "records", "data"}) {
    if (!document.contains(key)) continue;
    Json& inner = document[key];
    if (is_list(inner) ? all_items(inner, is_object) : all_items(inner, is_list))
      return records_of(std::move(inner), source);
  }
  if (all_items(document, is_list) || all_items(document, has_numbers_for_keys))
    return records_of_columns(document);
  if (!has_numbers_for_keys(document) || !all_items(document, is_object))
    return {std::move(document)};
  std::vector<Json> records;
  for (const auto& row : document.items())
    records.emplace_back(row.value()).emplace("index", row.key());
  return records;
}

}  // namespace

std::string_view after_remarks(std::string_view text) {
  std::string_view start = trim(text);
  while (is_remark(start)) start = trim(start.substr(std::min(start.find('\n'), start.size())));
  return start;
}

bool starts_with_json_line(std::string_view text) {
  const std::string_view start = after_remarks(text);
  return start.starts_with('{') &&
         Json::accept(quote_odd_numbers(start.substr(0, start.find_first_of("\r\n"))));
}

std::vector<Json> json_line_records(const std::string& text, const std::string& source,
                                    std::size_t lines_before) {
  const std::string json = quote_odd_numbers(without_remarks(text));
  std::vector<Json> records;
  for (std::size_t start = 0, line = lines_before + 1; start < json.size(); ++line) {
    const std::size_t end = std::min(json.find_first_of("\r\n", start), json.size());
    const std::string_view record = trim(std::string_view(json).substr(start, end - start));
    if (!record.empty())
      records.push_back(parse_json(record, fmt::format("{}, line {}", source, line), log_limits));
    start = end + (json.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return records;
}

std::vector<Json> json_records(const std::string& text, const std::string& source) {
  const std::string_view start = after_remarks(text);
  const std::string_view rest = start.substr(std::min(start.find_first_of("\r\n"), start.size()));
  if (!after_remarks(rest).empty() && starts_with_json_line(start))
    return json_line_records(text, source, 0);
  return records_of(parse_json(quote_odd_numbers(without_remarks(text)), source, log_limits),
                    source);
}

}  // namespace genbound
