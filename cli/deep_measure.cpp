#include "cli/command.hpp"

namespace genbound::cli {

Command deep_measure_command() {
  return {.name = "measure"};
}

}  // namespace genbound::cli
