#include "base/text.hpp"
#include "python/binding/lending.hpp"
#include "python/binding/parts.hpp"

namespace genbound::python {
namespace {

using commands::Command;
using commands::Option;

const Command& command_at(nb::handle path) {
  static const Command program = commands::program_command();
  const Command* command = &program;
  for (const nb::handle word : path) {
    command = find_named(command->subcommands, from_python(word));
    if (command == nullptr) throw nb::key_error("no such command");
  }
  return *command;
}

nb::dict described(const Command& command) {
  nb::list options;
  for (const Option& option : command.options) {
    options.append(nb::make_tuple(option.name, option.value, option.help, option.repeats(),
                                  option.names_input_file()));
  }
  nb::list subcommands;
  for (const Command& subcommand : command.subcommands) subcommands.append(subcommand.name);
  nb::dict description;
  description["summary"] = command.summary;
  description["runs"] = static_cast<bool>(command.run);
  description["options"] = options;
  description["subcommands"] = subcommands;
  return description;
}

nb::tuple run_command(nb::handle path, nb::handle pairs, nb::handle lent, nb::handle front) {
  const Command& command = command_at(path);
  const std::vector<commands::Argument> given = arguments_of(pairs);
  Call call(front);
  lend(lent, call);
  return call.run([&] { return command.run(given, call.context()); });
}

/// `names` are the options to spell as keywords.
nb::str with_keywords(nb::handle message, nb::handle names) {
  commands::Options options;
  for (const nb::handle name : names) options.push_back({from_python(name)});
  return to_python(commands::respelled(from_python(message), options, [](const std::string& name) {
    return replace_all(name, "-", "_") + '=';
  }));
}

}  // namespace

void bind_commands(nb::module_& module) {
  module.def("describe", [](nb::handle path) { return described(command_at(path)); });
  module.def("run", run_command);
  module.def("with_keywords", with_keywords);
}

}  // namespace genbound::python
