#include "io/table/table_stream.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "io/encoding.hpp"
#include "io/logs/json_records.hpp"
#include "io/logs/log_file.hpp"
#include "io/table/records.hpp"

namespace genbound {
namespace {

constexpr std::size_t longest_row = 1U << 24U;
constexpr std::size_t longest_preamble = 1U << 14U;
constexpr std::size_t longest_first_record = 1U << 18U;

std::string_view unmarked(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

}  // namespace

TableStream::TableStream(int descriptor, std::string source, DecimalMark mark,
                         std::function<bool(const Table&)> is_header)
    : descriptor_(descriptor),
      source_(std::move(source)),
      mark_(mark),
      is_header_(std::move(is_header)) {}

bool TableStream::read_more() {
  std::array<char, 1U << 16U> buffer{};
  ssize_t got = 0;
  while (!ended_ && (got = read(descriptor_, buffer.data(), buffer.size())) < 0) {
    if (errno != EINTR) fail("cannot read {}: {}", source_, std::generic_category().message(errno));
  }
  pending_.append(buffer.data(), static_cast<std::size_t>(got));
  ended_ = got == 0;
  return !ended_;
}

/// UTF-16, gzip, and JSON that is one document.
bool TableStream::must_be_read_whole() const {
  const std::string_view head = std::string_view(pending_).substr(0, longest_first_record);
  return is_gzipped(head) || head.find('\0') != std::string::npos ||
         (looks_like_json(unmarked(head)) && !starts_with_json_line(unmarked(head)));
}

/// The length of the pending text up to its last line end outside quotes. Empty lines at its end
/// wait for the next row, since a Table notes them only between rows.
std::size_t TableStream::whole_rows() const {
  if (ended_) return pending_.size();
  if (!layout_ && must_be_read_whole()) {
    require_memory(5 * static_cast<double>(pending_.size()), source_);
    const bool binary = !is_gzipped(pending_) &&
                        pending_.substr(0, 4096).find(std::string(4, '\0')) != std::string::npos;
    return binary ? pending_.size() : 0;  // binary data is handed on, to be refused
  }
  std::size_t length = 0;
  const bool json = layout_ ? json_lines_ : looks_like_json(unmarked(pending_));
  bool quoted = false;
  bool filled = false;
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    quoted = quoted != (pending_[i] == '"' && !json);  // a JSON string holds no line end
    const bool lone_return =
        pending_[i] == '\r' && i + 1 < pending_.size() && pending_[i + 1] != '\n';
    filled = filled || (pending_[i] != '\n' && pending_[i] != '\r' && pending_[i] != ' ');
    if (!quoted && (pending_[i] == '\n' || lone_return) && std::exchange(filled, false))
      length = i + 1;
  }
  if (pending_.size() - length > longest_row) {
    fail("{}, line {}: a row is over 16 MiB, or a quote is not closed", source_, lines_done_ + 1);
  }
  return length;
}

std::optional<Table> TableStream::first_piece(std::string text, bool last_chance) {
  try {
    Table table = parse_rows(std::move(text), source_, mark_);
    if (last_chance || is_header_(table)) return table;
  } catch (const InputError&) {
    if (last_chance) throw;
  }
  return std::nullopt;
}

Table TableStream::later_piece(std::string text) const {
  if (json_lines_)
    return parse_more_json_lines(text, source_, mark_, *layout_, lines_done_, rows_done_);
  const bool starts_empty = text.find_first_of("\r\n") == 0;
  Table piece(std::move(text), source_, mark_, *layout_, lines_done_);
  // Alone, an empty line and a row pass for a file with double line ends.
  if (starts_empty && piece.names().size() == 1 && piece.rows() > 0 && piece.notes().empty())
    piece.add_note(fmt::format("passed over an empty row, on line {}", lines_done_ + 1));
  return piece;
}

std::optional<Table> TableStream::next() {
  while (read_more() || !pending_.empty() || !layout_) {
    if (rewritten_ && !ended_) continue;
    const std::size_t length = whole_rows();
    if (length == 0 && !ended_) continue;
    std::string text = to_utf8(pending_.substr(0, length), source_);
    if (!layout_) json_lines_ = looks_like_json(text);
    const std::size_t lines = count_lines(text);
    std::optional<Table> piece =
        layout_ ? later_piece(std::move(text))
                : first_piece(std::move(text), ended_ || length > longest_preamble);
    rewritten_ = piece && piece->layout().rewritten;
    if (!piece || (rewritten_ && !ended_)) continue;
    pending_.erase(0, length);
    lines_done_ += lines;
    rows_done_ += piece->rows();
    // Records may bring ever new keys, which need not be remembered.
    if (!layout_ || !json_lines_) layout_ = piece->layout();
    return piece;
  }
  return std::nullopt;
}

}  // namespace genbound
