#include "cli/command.hpp"

namespace genbound::cli {

Command deep_online_command() {
  return {.name = "online"};
}

}  // namespace genbound::cli
