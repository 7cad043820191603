#pragma once

#include <functional>

#include "io/table/table.hpp"

namespace genbound {

/// The records of a training log, whatever its format, as named columns.
struct LogFile {
  std::string source;
  std::vector<std::string> names;
  /// A column's value in each record. A blank is empty; a logged NaN is NaN.
  std::function<std::vector<std::optional<double>>(std::size_t column)> values;
  std::uint64_t fingerprint = 0;
  std::size_t records = 0;
  /// One cell as it is written.
  std::function<std::string(std::size_t record, std::size_t column)> text = [](auto, auto) {
    return std::string();
  };
  /// The records, from 0, above which the header stands again.
  std::vector<std::size_t> header_repeats;
  /// What was passed over or read in spite of a doubt.
  std::vector<std::string> notes;
};

/// Reads a table, JSON Lines, a JSON document or MLflow's file of a metric; docs/ref.md lists the
/// forms. The path - is standard input.
LogFile read_log(const std::filesystem::path& path, DecimalMark mark = DecimalMark::unknown);
LogFile parse_log(std::string text, const std::string& source,
                  DecimalMark mark = DecimalMark::unknown);
LogFile log_of(Table table);

bool spells_nan(std::string_view text);
bool looks_like_json(std::string_view text);
/// The same formats as a table, for a log whose text matters too.
Table parse_rows(std::string text, const std::string& source,
                 DecimalMark mark = DecimalMark::unknown);
/// A later piece of JSON Lines. It has at least the columns of the `first`.
Table parse_more_json_lines(const std::string& text, const std::string& source, DecimalMark mark,
                            const Layout& first, std::size_t lines_before, std::size_t rows_before);

}  // namespace genbound
