#pragma once

#include <string>
#include <string_view>

#include "io/table/table.hpp"

namespace genbound {

/// What the spellings of one category have in common. An accent is the same whether it was typed
/// with its letter or apart. Merging also drops letter case, full width and a final full stop.
std::string category_key(std::string_view text, LetterCase letter_case);

/// True or false, in any letter case.
std::optional<bool> parse_truth(std::string_view cell);

}  // namespace genbound
