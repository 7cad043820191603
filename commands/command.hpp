#pragma once

#include <memory>

#include "commands/context.hpp"
#include "commands/option.hpp"

namespace genbound::commands {

/// A command as a front end sees it. C++ code can call its `execute` on a request instead.
struct Command {
  std::string name;
  std::string summary;
  Texts examples;
  /// With these, one of them runs instead.
  std::vector<Command> subcommands;
  Options options;
  std::function<Output(const std::vector<Argument>&, const Context&)> run;
};

/// Gives a command the options of a request, and the `execute` that takes it.
template <class R>
Command taking(R request, Command command) {
  const auto blank = std::make_shared<R>(std::move(request));
  command.options = blank->options();
  command.run = [blank](const std::vector<Argument>& given, const Context& context) {
    R filled = *blank;
    fill(filled.options(), given);
    filled.typed = given;
    return execute(filled, context).output;
  };
  return command;
}

/// All commands, as a tree.
Command program_command();

}  // namespace genbound::commands
