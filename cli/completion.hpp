#pragma once

#include "cli/program.hpp"

namespace genbound::cli {

/// The scripts in completion/ call the program with this, and then the words typed so far.
inline constexpr std::string_view completion_request = "__complete";

/// What the last of the words could become. If there is nothing, the shell offers files.
std::vector<std::string> completions(const Command& command, std::vector<std::string> words);

}  // namespace genbound::cli
