#include "cli/command.hpp"

namespace genbound::cli {

Command deep_fetch_command() {
  return {.name = "fetch"};
}

}  // namespace genbound::cli
