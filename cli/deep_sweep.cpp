#include "cli/command.hpp"

namespace genbound::cli {

Command deep_sweep_command() {
  return {.name = "sweep"};
}

}  // namespace genbound::cli
