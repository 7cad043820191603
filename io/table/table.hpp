#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/numbers.hpp"
#include "io/table/decimal_marks.hpp"
#include "io/table/layout.hpp"

namespace genbound {

/// A text column with its distinct values numbered in sorted order.
struct Categories {
  static constexpr std::int32_t missing = -1;
  std::vector<std::string> levels;
  std::vector<std::int32_t> codes;
  /// Says which spellings were merged, such as a and A, or 1 and 01; empty if none were.
  std::string note = {};
};

/// Whether 'a' and 'A' are one category.
enum class LetterCase { merge, keep };

/// A column's kind is judged from this many of its cells.
inline constexpr std::size_t rows_examined = 1000;

/// A column of cells as they would be written, in UTF-8.
struct TextColumn {
  std::string name;
  std::vector<std::string> cells;
  /// If only some rows have a cell: those rows, rising from 0. The others are gaps.
  std::vector<std::size_t> rows = {};
};

/// A table with a header, read as people save it; docs/tables.md lists the forms. Cells stay text
/// until a column is asked for, so a column that is not in use can never cause an error.
class Table {
 public:
  /// Reads JSON too, gzipped or not, and standard input for "-". Rows of totals are left out.
  static Table read(const std::filesystem::path& path, DecimalMark mark = DecimalMark::unknown);
  /// `source` names the UTF-8 `text` in messages. It is delimited, Markdown or ARFF.
  Table(std::string text, std::string source, DecimalMark mark = DecimalMark::unknown);

  /// More rows of a table that has this layout, after `lines_before` lines. There may be none.
  Table(std::string text, std::string source, DecimalMark mark, Layout layout,
        std::size_t lines_before);

  /// No row is left out, and line ends in a cell become spaces. Messages count the rows as records,
  /// after `rows_before`. Throws std::invalid_argument if a column does not fit the `rows`.
  static Table from_columns(const std::vector<TextColumn>& columns, std::size_t rows,
                            std::string source, DecimalMark mark = DecimalMark::unknown,
                            std::size_t rows_before = 0);

  const Layout& layout() const { return layout_; }
  const std::string& source() const { return source_; }
  const std::vector<std::string>& names() const { return layout_.names; }
  std::size_t rows() const { return lines_.size(); }
  /// A hash of the content.
  std::uint64_t fingerprint() const;

  /// What was passed over or read in spite of a doubt. The user should be told.
  const std::vector<std::string>& notes() const { return notes_; }
  void add_note(std::string note) { notes_.push_back(std::move(note)); }
  /// The rows are in rising order.
  void leave_out(const std::vector<std::size_t>& rows);

  /// Finds a column whatever its letter case and padding; `_`, `-` and a space are alike.
  std::optional<std::size_t> find(std::string_view name) const;
  /// As `find`, but a missing column is an error.
  std::size_t column(std::string_view name) const;

  std::string_view cell(std::size_t row, std::size_t column) const;
  /// "line 7", for messages.
  std::string row_name(std::size_t row) const;
  /// "file, line 7, column 'x'", for messages.
  std::string place(std::size_t row, std::size_t column) const;

  /// The one given, or else that which this column, or failing that another, shows.
  DecimalMark decimal_mark(std::size_t column) const { return marks_[column].mark; }
  /// Throws the error for a cell that is a number with either mark.
  [[noreturn]] void refuse_as_ambiguous(std::size_t row, std::size_t column) const;
  /// Whether the cells are lists such as "64,32", which are text.
  bool holds_lists(std::size_t column) const { return marks_[column].lists; }
  /// Whether most of the column's values are numbers.
  bool is_numeric(std::size_t column) const;
  /// NaN where a value is missing. Text other than true and false is an error.
  std::vector<double> numbers(std::size_t column) const;
  /// Faster than asking for each.
  std::vector<std::vector<double>> numbers(const std::vector<std::size_t>& columns) const;
  /// Values that spell the same number are one category.
  Categories categories(std::size_t column, LetterCase letter_case = LetterCase::merge) const;

 private:
  /// Where a cell is in `text_`, in eight bytes.
  struct Span {
    std::uint64_t offset : 40;
    std::uint64_t length : 24;
  };

  /// What was read of a piece of the text.
  struct Tally {
    std::size_t rows = 0;
    std::size_t empty_rows = 0;
    std::size_t first_empty_line = 0;
  };

  Table(std::string source, Layout layout)
      : source_(std::move(source)), layout_(std::move(layout)) {}

  void make_room(std::size_t rows);
  Span span_of(std::string_view cell, std::size_t line) const;
  Span append_cell(std::string cell, std::size_t line);
  void judge_marks(DecimalMark given);
  void read_rows(std::size_t first_line, std::size_t lines_before, DecimalMark mark);
  void note_empty_rows(const std::vector<Tally>& tallies);
  bool is_header(const std::vector<std::string_view>& fields) const;
  /// Both store their rows from `row` on.
  Tally read_piece(std::string_view piece, std::size_t lines_before, std::size_t first_line,
                   std::size_t row);
  std::size_t store_row(const std::vector<std::string_view>& fields, std::size_t line,
                        std::size_t row);

  double number(std::size_t row, std::size_t column) const;

  std::string text_;
  /// The fingerprint of the file, if `text_` is rewritten from it.
  std::optional<std::uint64_t> original_;
  std::string source_;
  Layout layout_;
  std::vector<ColumnMark> marks_;
  std::vector<std::string> notes_;
  /// Row by row.
  std::unique_ptr<Span[]> spans_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero it first
  std::vector<std::size_t> lines_;
};

}  // namespace genbound
