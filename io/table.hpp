#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/layout.hpp"
#include "io/numbers.hpp"

namespace genbound {

/// A text column with its distinct values numbered in sorted order.
struct Categories {
  static constexpr std::int32_t missing = -1;
  std::vector<std::string> levels;
  std::vector<std::int32_t> codes;
};

/// A table with a header, read as people save it; docs/tables.md lists the forms. Cells stay text
/// until a column is asked for, so a column that is not in use can never cause an error.
class Table {
 public:
  static Table read(const std::filesystem::path& path, DecimalMark mark = DecimalMark::unknown);
  /// `source` names the UTF-8 `text` in messages.
  Table(std::string text, std::string source, DecimalMark mark = DecimalMark::unknown);

  /// More rows of a table that has this layout, after `lines_before` lines. There may be none.
  Table(std::string text, std::string source, DecimalMark mark, Layout layout,
        std::size_t lines_before);

  const Layout& layout() const { return layout_; }
  const std::string& source() const { return source_; }
  const std::vector<std::string>& names() const { return layout_.names; }
  std::size_t rows() const { return lines_.size(); }
  /// A hash of the content.
  std::uint64_t fingerprint() const;

  /// Finds a column whatever its letter case and padding; `_`, `-` and a space are alike.
  std::optional<std::size_t> find(std::string_view name) const;
  /// As `find`, but a missing column is an error.
  std::size_t column(std::string_view name) const;

  std::string_view cell(std::size_t row, std::size_t column) const;
  /// "file, line 7, column 'x'", for messages.
  std::string place(std::size_t row, std::size_t column) const;

  /// The one given, or else that which this column, or failing that another, shows.
  DecimalMark decimal_mark(std::size_t column) const;
  /// Whether most of the column's values are numbers.
  bool is_numeric(std::size_t column) const;
  /// NaN where a value is missing. Text other than true and false is an error.
  std::vector<double> numbers(std::size_t column) const;
  /// Faster than asking for each.
  std::vector<std::vector<double>> numbers(const std::vector<std::size_t>& columns) const;
  /// Values that differ only in letter case, or spell the same number, are one category.
  Categories categories(std::size_t column) const;

 private:
  /// Where a cell is in `text_`, in eight bytes.
  struct Span {
    std::uint64_t offset : 40;
    std::uint64_t length : 24;
  };

  void read_rows(std::size_t first_line, std::size_t lines_before);
  bool is_header(const std::vector<std::string_view>& fields) const;
  /// Both return how many rows they stored, from `row` on.
  std::size_t read_piece(std::string_view piece, std::size_t lines_before, std::size_t first_line,
                         std::size_t row);
  std::size_t store_row(const std::vector<std::string_view>& fields, std::size_t line,
                        std::size_t row);

  double number(std::size_t row, std::size_t column, DecimalMark mark) const;
  DecimalMark evidence_in(std::size_t column) const;

  std::string text_;
  std::string source_;
  DecimalMark given_mark_;
  /// Of the first column that shows a mark.
  DecimalMark first_evidence_ = DecimalMark::unknown;
  Layout layout_;
  /// Row by row.
  std::unique_ptr<Span[]> spans_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero it first
  std::vector<std::size_t> lines_;
};

}  // namespace genbound
