#include "cli/program.hpp"

namespace genbound::cli {
namespace {

void add_json_flag(Command& command) {
  if (command.run)
    command.options.push_back({json_flag, "", "Print one JSON document instead of a table"});
  for (Command& inner : command.subcommands) add_json_flag(inner);
}

}  // namespace

Command whole_program() {
  Command program = commands::program_command();
  add_json_flag(program);
  program.subcommands.push_back(manual_command());
  program.subcommands.push_back(completion_command());
  return program;
}

}  // namespace genbound::cli
