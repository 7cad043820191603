#include "cli/command.hpp"

namespace genbound::cli {

Command correlate_command() {
  return {.name = "correlate"};
}

}  // namespace genbound::cli
