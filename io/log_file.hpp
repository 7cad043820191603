#pragma once

#include <functional>

#include "io/table.hpp"

namespace genbound {

/// The records of a training log, whatever its format, as named columns.
struct LogFile {
  std::string source;
  std::vector<std::string> names;
  /// A column's value in each record. A blank is empty; a logged NaN is NaN.
  std::function<std::vector<std::optional<double>>(std::size_t column)> values;
  std::uint64_t fingerprint = 0;
};

/// Reads a delimited table, JSON Lines, a JSON list of records, Hugging Face's trainer_state.json,
/// or a JSON object of lists such as Keras's history.
LogFile read_log(const std::filesystem::path& path, DecimalMark mark = DecimalMark::unknown);
LogFile parse_log(std::string text, const std::string& source,
                  DecimalMark mark = DecimalMark::unknown);

bool looks_like_json(std::string_view text);
/// The same formats as a table, for a log whose text matters too.
Table parse_rows(std::string text, const std::string& source,
                 DecimalMark mark = DecimalMark::unknown);

}  // namespace genbound
