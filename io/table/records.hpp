#pragma once

#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace genbound {

/// Splits delimited text into records, with CSV's quoting. The delimiter ' ' stands for any run of
/// spaces and tabs. Fields are views of the text: trimmed, but still in their quotes.
class RecordReader {
 public:
  RecordReader(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

  /// Moves to the next record that has a non-empty field; false at the end.
  bool next();
  /// Moves to the next record, even an empty one.
  bool next_or_empty();
  bool is_empty() const;

  const std::vector<std::string_view>& fields() const { return fields_; }
  /// The line on which the record starts, counted from 1.
  std::size_t line() const { return record_line_; }
  /// More than one if a quoted field has line ends.
  std::size_t lines() const { return line_ - record_line_; }
  /// Whether a quote in the record is never closed.
  bool broken_quote() const { return broken_quote_; }

 private:
  void read_record();
  void skip_padding();
  void skip_quoted();

  std::string_view text_;
  char delimiter_;
  std::size_t at_ = 0;
  std::size_t line_ = 1;
  std::size_t record_line_ = 0;
  bool broken_quote_ = false;
  std::vector<std::string_view> fields_;
};

/// A field without its outer quotes. Inner quotes stay doubled.
inline std::string_view unquoted(std::string_view field) {
  if (field.size() < 2 || field.front() != '"' || field.back() != '"') return field;
  return trim(field.substr(1, field.size() - 2));
}

/// One record, with every field in quotes.
std::string quoted_record(const std::vector<std::string>& fields, char delimiter);

/// Each line, without its padding.
std::vector<std::string_view> trimmed_lines(std::string_view text);

/// The line ends, whether LF, CRLF or CR.
std::size_t count_lines(std::string_view text);

/// The text in pieces of a few megabytes, cut at line ends outside quotes.
std::vector<std::string_view> cut_at_lines(std::string_view text);

}  // namespace genbound
