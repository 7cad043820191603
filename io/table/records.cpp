#include "io/table/records.hpp"

#include <algorithm>

#include "io/csv.hpp"

namespace genbound {
namespace {

bool is_plain(char c) {
  return c > ' ' && c <= '~';
}

bool ends_line(char c) {
  return c == '\n' || c == '\r';
}

}  // namespace

std::string quoted_record(const std::vector<std::string>& fields, char delimiter) {
  std::string record;
  for (const std::string& field : fields) {
    if (!record.empty()) record += delimiter;
    record += quoted_cell(field);
  }
  return record;
}

std::vector<std::string_view> trimmed_lines(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    lines.push_back(trim(text.substr(start, end - start)));
    start = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
  }
  return lines;
}

std::size_t count_lines(std::string_view text) {
  const auto occurrences = [text](char wanted, auto counts) {
    std::size_t count = 0;
    for (auto at = text.find(wanted); at != std::string_view::npos; at = text.find(wanted, at + 1))
      count += counts(at) ? 1 : 0;
    return count;
  };
  return occurrences('\n', [](std::size_t) { return true; }) +
         occurrences('\r', [text](std::size_t at) { return text.substr(at, 2) != "\r\n"; });
}

std::vector<std::string_view> cut_at_lines(std::string_view text) {
  constexpr std::size_t piece_size = 1U << 22U;
  std::vector<std::string_view> pieces;
  while (true) {
    const auto end = text.find('\n', piece_size);
    if (end == std::string_view::npos) break;
    // After an odd number of quotes this line end may be inside a field. The rest then stays whole.
    const std::string_view piece = text.substr(0, end + 1);
    if (piece.find('"') != std::string_view::npos &&
        std::count(piece.begin(), piece.end(), '"') % 2 != 0)
      break;
    pieces.push_back(piece);
    text.remove_prefix(piece.size());
  }
  pieces.push_back(text);
  return pieces;
}

bool RecordReader::next() {
  while (next_or_empty()) {
    if (!is_empty()) return true;
  }
  return false;
}

bool RecordReader::next_or_empty() {
  if (at_ >= text_.size()) return false;
  read_record();
  return true;
}

bool RecordReader::is_empty() const {
  return std::all_of(fields_.begin(), fields_.end(),
                     [](std::string_view field) { return unquoted(field).empty(); });
}

void RecordReader::skip_padding() {
  while (at_ < text_.size() && (text_[at_] == ' ' || (text_[at_] == '\t' && delimiter_ != '\t'))) {
    ++at_;
  }
}

void RecordReader::skip_quoted() {
  auto close = text_.find('"', at_ + 1);
  while (close != std::string_view::npos && text_.substr(close, 2) == "\"\"") {
    close = text_.find('"', close + 2);
  }
  if (close == std::string_view::npos) {
    broken_quote_ = true;
    return;
  }
  const std::string_view inside = text_.substr(at_, close - at_);
  const std::size_t line_ends = count_lines(inside);
  // A quote that closes in the middle of a field on a later line was never meant to span lines.
  const char after = close + 1 < text_.size() ? text_[close + 1] : '\n';
  if (line_ends > 0 && after != delimiter_ && after != ' ' && !ends_line(after)) {
    broken_quote_ = true;
    return;
  }
  line_ += line_ends;
  at_ = close + 1;
}

void RecordReader::read_record() {
  fields_.clear();
  broken_quote_ = false;
  record_line_ = line_;
  const bool spaces = delimiter_ == ' ';
  const char other_delimiter = spaces ? '\t' : delimiter_;
  const std::size_t size = text_.size();
  for (;; ++at_) {
    skip_padding();
    const std::size_t start = at_;
    if (at_ < size && text_[at_] == '"') skip_quoted();
    std::size_t end = at_;
    while (end < size && text_[end] != delimiter_ && text_[end] != other_delimiter &&
           !ends_line(text_[end])) {
      ++end;
    }
    at_ = end;
    const std::string_view field(text_.data() + start, end - start);
    const bool padded = !field.empty() && !(is_plain(field.front()) && is_plain(field.back()));
    if (!spaces || !field.empty()) fields_.push_back(padded ? trim(field) : field);
    if (at_ == size || ends_line(text_[at_])) break;
  }
  at_ += text_.substr(at_, 2) == "\r\n" ? 2 : 1;
  ++line_;
}

}  // namespace genbound
