#pragma once

#include "cli/program.hpp"

namespace genbound::cli {

struct Call {
  const Command* command;
  std::vector<Argument> given;
  bool json = false;
};

/// Empty if the words asked only for help or the version, which is then printed.
std::optional<Call> parse_call(const Command& program, int argc, char** argv);

}  // namespace genbound::cli
