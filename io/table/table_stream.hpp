#pragma once

#include <functional>

#include "io/table/table.hpp"

namespace genbound {

/// A table that arrives through a file descriptor, in pieces of whole rows: each is handed over as
/// soon as it has come, and memory does not grow with the stream. That holds for delimited rows
/// and JSON Lines. What cannot be cut at a line end comes as one piece, at the end.
class TableStream {
 public:
  /// `is_header` says whether the first piece has the columns wanted. Until it does, more lines are
  /// awaited, since what came may be only a title.
  TableStream(int descriptor, std::string source, DecimalMark mark,
              std::function<bool(const Table&)> is_header);

  /// Empty at the end.
  std::optional<Table> next();

 private:
  /// Waits for more bytes; false at the end.
  bool read_more();
  std::size_t whole_rows() const;
  bool must_be_read_whole() const;
  Table later_piece(std::string text) const;
  std::optional<Table> first_piece(std::string text, bool last_chance);

  int descriptor_;
  std::string source_;
  DecimalMark mark_;
  std::function<bool(const Table&)> is_header_;
  std::string pending_;
  /// Markdown and ARFF come in one piece, at the end.
  bool rewritten_ = false;
  bool ended_ = false;
  std::optional<Layout> layout_;
  std::size_t lines_done_ = 0;
  std::size_t rows_done_ = 0;
  bool json_lines_ = false;
};

}  // namespace genbound
