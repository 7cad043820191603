#pragma once

#include <optional>

#include "io/table/layout.hpp"

namespace genbound {

/// The table of a Markdown text, without the prose around it; empty if the text has none. The
/// boxes that psql and tabulate draw are read too.
std::optional<Rewritten> from_markdown(std::string_view text, std::string_view source);

}  // namespace genbound
