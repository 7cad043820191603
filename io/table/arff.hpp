#pragma once

#include <optional>

#include "io/table/layout.hpp"

namespace genbound {

/// The table of a file in Weka's ARFF format; empty if the text is something else.
std::optional<Rewritten> from_arff(std::string_view text, std::string_view source);

}  // namespace genbound
