#pragma once

#include "commands/run.hpp"
#include "deep/selftest/selftest.hpp"

namespace genbound::commands {

struct SelftestRequest : RunRequest {
  Text device;
  bool brief = false;
  bool large = false;

  Options options();
};

struct SelftestResult {
  Output output;
  /// Those of each device in turn.
  std::vector<deep::Check> checks;
};

SelftestResult execute(const SelftestRequest& request, const Context& context);
Command deep_selftest_command();

}  // namespace genbound::commands
