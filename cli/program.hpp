#pragma once

#include "commands/command.hpp"

namespace genbound::cli {

using commands::Argument;
using commands::Command;
using commands::Option;

inline constexpr const char* json_flag = "--json";

/// The library's commands, each with that flag, and the two that only a shell needs.
Command whole_program();
Command manual_command();
Command completion_command();

}  // namespace genbound::cli
