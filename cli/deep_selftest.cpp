#include "cli/command.hpp"

namespace genbound::cli {

Command deep_selftest_command() {
  return {.name = "selftest"};
}

}  // namespace genbound::cli
