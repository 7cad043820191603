#include "io/records.hpp"

#include <algorithm>

#include "io/text.hpp"

namespace genbound {
namespace {

bool ends_line(char c) {
  return c == '\n' || c == '\r';
}

}  // namespace

std::string_view unquoted(std::string_view field) {
  if (field.size() < 2 || field.front() != '"' || field.back() != '"') return field;
  return trim(field.substr(1, field.size() - 2));
}

bool RecordReader::next() {
  while (at_ < text_.size()) {
    read_record();
    const auto filled = [](std::string_view field) { return !unquoted(field).empty(); };
    if (std::any_of(fields_.begin(), fields_.end(), filled)) return true;
  }
  return false;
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
  const auto line_ends = std::count(inside.begin(), inside.end(), '\n');
  // A quote that closes in the middle of a field on a later line was never meant to span lines.
  const char after = close + 1 < text_.size() ? text_[close + 1] : '\n';
  if (line_ends > 0 && after != delimiter_ && after != ' ' && !ends_line(after)) {
    broken_quote_ = true;
    return;
  }
  line_ += static_cast<std::size_t>(line_ends);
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
    if (!spaces || end > start) fields_.push_back(trim(text_.substr(start, end - start)));
    if (at_ == size || ends_line(text_[at_])) break;
  }
  at_ += text_.substr(at_, 2) == "\r\n" ? 2 : 1;
  ++line_;
}

}  // namespace genbound
