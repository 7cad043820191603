#include "io/logs/log_file.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <sstream>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "io/files.hpp"
#include "io/logs/foreign_logs.hpp"
#include "io/logs/json_records.hpp"
#include "io/pattern.hpp"

namespace genbound {
namespace {

using Values = std::vector<std::optional<double>>;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t longest_name = 2000;

LogFile from_table(Table parsed) {
  const auto table = std::make_shared<const Table>(std::move(parsed));
  return {table->source(),
          table->names(),
          [table](std::size_t column) {
            Values values;
            for (const double value : table->numbers(column)) {
              const bool blank =
                  std::isnan(value) && !spells_nan(table->cell(values.size(), column));
              values.push_back(blank ? std::nullopt : std::optional(value));
            }
            return values;
          },
          0,
          table->rows(),
          [table](std::size_t record, std::size_t column) {
            return std::string(table->cell(record, column));
          }};
}

/// The rows that come before each repeat of the header, which a Table passes over.
std::vector<std::size_t> header_repeats(const std::string& text, const Table& table) {
  std::vector<std::size_t> repeats;
  if (table.layout().rewritten) return repeats;
  std::istringstream lines(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"));
  std::string header;
  for (std::size_t line = 0; line < table.layout().header_line; ++line) std::getline(lines, header);
  std::string rows;
  for (std::string line; std::getline(lines, line);) {
    if (trim(line) != trim(header)) {
      rows += line + '\n';
      continue;
    }
    const Table run(std::exchange(rows, {}), table.source(), DecimalMark::point, table.layout(), 0);
    repeats.push_back((repeats.empty() ? 0 : repeats.back()) + run.rows());
  }
  return repeats;
}

/// MLflow keeps a metric as lines of milliseconds, value and step, with no header.
bool is_mlflow_metric(std::string_view text) {
  const std::string_view start = trim(text).substr(0, 200);
  return has_match(trim(start.substr(0, start.find_first_of("\r\n"))),
                   R"(^\d{13} [^ \t-\r]+ \d+$)");
}

LogFile from_delimited(const std::string& text, const std::string& source, DecimalMark mark) {
  if (is_mlflow_metric(text)) {
    const Layout layout{
        .delimiter = ' ', .header_line = 0, .names = {"timestamp", "value", "step"}};
    return from_table(Table(text, source, mark, layout, 0));
  }
  Table table(text, source, mark);
  // Printed lines can pass for a table, with the first for its header.
  if (table.names().size() == 1 || names_a_loss_value(join(table.names(), " ")))
    refuse_printed_log(text, source);
  std::vector<std::size_t> repeats = header_repeats(text, table);
  std::vector<std::string> notes = table.notes();
  LogFile log = from_table(std::move(table));
  log.notes = std::move(notes);
  log.header_repeats = std::move(repeats);
  return log;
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
    } else {
      auto& column = entries[name];
      if (!item.value().is_null()) column.emplace_back(record, item.value());
    }
  }
}

std::string text_of(const Json& value) {
  return value.is_string() ? std::string(trim(value.get_ref<const std::string&>())) : value.dump();
}

std::optional<double> number_in(const Json& value, const std::string& place) {
  if (value.is_number()) return value.get<double>();
  const std::string text = text_of(value);
  if (spells_nan(text)) return not_a_number;
  if (is_missing(text)) return std::nullopt;
  if (const auto number = parse_cell(text, DecimalMark::unknown)) return number;
  fail("{}: '{}' is not a number", place, shorten(text, 60));
}

Entries entries_of(const std::vector<Json>& records, const std::string& source,
                   std::size_t records_before = 0) {
  Entries entries;
  for (std::size_t r = 0; r < records.size(); ++r) {
    if (!records[r].is_object())
      fail(R"({}, record {}: expected an object, such as {{"step": 1, "loss": 2.3}})", source,
           records_before + r + 1);
    collect(records[r], "", r, source, entries);
  }
  return entries;
}

LogFile from_json(const std::string& text, const std::string& source) {
  const std::vector<Json> records = json_records(text, source);
  const auto entries = std::make_shared<Entries>(entries_of(records, source));
  std::erase_if(*entries, [](const auto& column) { return column.second.empty(); });
  LogFile log{.source = source, .records = records.size()};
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
  log.text = [entries, names = log.names](std::size_t record, std::size_t column) {
    const auto& cells = entries->at(names[column]);
    const auto cell = std::partition_point(cells.begin(), cells.end(),
                                           [&](const auto& entry) { return entry.first < record; });
    return cell != cells.end() && cell->first == record ? text_of(cell->second) : std::string();
  };
  return log;
}

/// `names` become columns even if no record has them.
Table table_of_records(const std::vector<Json>& records, const std::string& source,
                       DecimalMark mark, const std::vector<std::string>& names,
                       std::size_t records_before) {
  Entries entries = entries_of(records, source, records_before);
  for (const std::string& name : names) entries[name];
  if (entries.empty()) fail("{}: no record has a value", source);
  require_memory(10.0 * static_cast<double>(records.size() * entries.size()), source);
  std::vector<TextColumn> columns;
  for (const auto& [name, cells] : entries) {
    TextColumn& column = columns.emplace_back(TextColumn{name});
    for (const auto& [record, value] : cells) {
      column.rows.push_back(record);
      column.cells.push_back(value.is_string() ? value.get<std::string>() : value.dump());
    }
  }
  return Table::from_columns(columns, records.size(), source, mark, records_before);
}

}  // namespace

bool spells_nan(std::string_view text) {
  const std::string lower = lower_case(text);
  return lower == "nan" || lower == "-nan";
}

bool looks_like_json(std::string_view text) {
  const std::string_view start = after_remarks(text);
  if (!start.starts_with('[')) return start.starts_with('{');
  // A printed line may start with a bracket too, as "[1, 200] loss: 2.3" does.
  const std::string_view inside = trim(start.substr(1));
  return inside.starts_with('{') || inside.starts_with('[') ||
         inside.find(']') + 1 == std::max<std::size_t>(inside.size(), 1);
}

Table parse_rows(std::string text, const std::string& source, DecimalMark mark) {
  if (!looks_like_json(text)) return {std::move(text), source, mark};
  return table_of_records(json_records(text, source), source, mark, {}, 0);
}

Table parse_more_json_lines(const std::string& text, const std::string& source, DecimalMark mark,
                            const Layout& first, std::size_t lines_before,
                            std::size_t rows_before) {
  return table_of_records(json_line_records(text, source, lines_before), source, mark, first.names,
                          rows_before);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is public
LogFile parse_log(std::string text, const std::string& source, DecimalMark mark) {
  const bool json = looks_like_json(text);
  try {
    LogFile log = json ? from_json(text, source) : from_delimited(text, source, mark);
    log.fingerprint = stable_hash(text);
    return log;
  } catch (const InputError&) {
    const bool python_dictionaries = after_remarks(text).starts_with("{'");
    if (!json || python_dictionaries) refuse_printed_log(text, source);
    throw;
  }
}

LogFile log_of(Table table) {
  const std::uint64_t fingerprint = table.fingerprint();
  LogFile log = from_table(std::move(table));
  log.fingerprint = fingerprint;
  return log;
}

LogFile read_log(const std::filesystem::path& path, DecimalMark mark) {
  if (path == "-") return parse_log(read_standard_input(), "standard input", mark);
  refuse_binary_log(path);
  return parse_log(read_text(path), path.string(), mark);
}

}  // namespace genbound
