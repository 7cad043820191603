#include "cli/command.hpp"

namespace genbound::cli {

Command deep_train_command() {
  return {.name = "train"};
}

}  // namespace genbound::cli
