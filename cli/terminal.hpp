#pragma once

#include "commands/context.hpp"

namespace genbound::cli {

/// Writes to standard output. A failure does not stop the work; `main` reports it at the end.
void print(std::string_view text);
void warn(const std::string& message);

/// Answers go to standard output, and the rest to standard error. With `json`, standard output gets
/// the one document alone. `progress` must outlive the context.
commands::Context terminal_context(bool json, ProgressLine& progress);

}  // namespace genbound::cli
