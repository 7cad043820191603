#include "io/table/spelling.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>

#include "base/text.hpp"

namespace genbound {

std::string category_key(std::string_view text, LetterCase letter_case) {
  const bool merge = letter_case == LetterCase::merge;
  if (merge && text.size() > 1 && text.ends_with('.')) text.remove_suffix(1);
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* form =
      merge ? icu::Normalizer2::getNFKCInstance(status) : icu::Normalizer2::getNFCInstance(status);
  if (U_FAILURE(status) != 0) throw std::bad_alloc();
  std::string key;
  icu::StringByteSink<std::string> sink(&key);
  form->normalizeUTF8(0, {text.data(), static_cast<int>(text.size())}, sink, nullptr, status);
  return merge ? lower_case(key) : key;
}

std::optional<bool> parse_truth(std::string_view cell) {
  const std::string lower = lower_case(cell);
  if (lower != "true" && lower != "false") return std::nullopt;
  return lower == "true";
}

}  // namespace genbound
