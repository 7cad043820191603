#include "io/table/spelling.hpp"

#include <utf8proc.h>

#include <cstdlib>
#include <memory>

#include "base/text.hpp"

namespace genbound {

std::string category_key(std::string_view text, LetterCase letter_case) {
  const bool merge = letter_case == LetterCase::merge;
  if (merge && text.size() > 1 && text.ends_with('.')) text.remove_suffix(1);
  utf8proc_uint8_t* bytes = nullptr;
  const auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | (merge ? UTF8PROC_COMPAT : 0));
  const utf8proc_ssize_t size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                             std::ssize(text), &bytes, options);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  if (size >= 0) text = {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)};
  return merge ? lower_case(text) : std::string(text);
}

}  // namespace genbound
