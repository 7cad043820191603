#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/completion.hpp"
#include "cli/run.hpp"
#include "cli/shipped.hpp"
#include "cli/stopping.hpp"
#include "deep/selftest/selftest.hpp"

namespace genbound::cli {
namespace {

void describe(CLI::App& app, const Command& command) {
  app.allow_extras();  // so that a misspelt word can get a suggestion
  app.require_subcommand(0, 1);
  app.footer("Examples:\n  " + join(command.examples, "\n  "));
  for (const Option& option : command.options) {
    if (option.value.empty()) {
      app.add_flag(option.name)->description(option.help);
      continue;
    }
    CLI::Option* added =
        app.add_option(option.name)->description(option.help)->type_name(option.value);
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (option.repeats && !option.name.starts_with("--"))
      added->expected(1, -1)->allow_extra_args();
  }
  for (const Command& subcommand : command.subcommands) {
    describe(*app.add_subcommand(subcommand.name, subcommand.summary), subcommand);
  }
}

ExitCode dispatch(const CLI::App& app, const Command& command, std::vector<std::string> path) {
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    if (word.starts_with('-') && command.run) {
      const std::string name = word.substr(0, word.find('='));
      fail("unknown option {}; {}", name, suggestion(name, names_of(command.options)));
    }
    if (command.run) fail("unexpected argument '{}'; see --help", word);
    fail("unknown {} '{}'; {}", path.empty() ? "command" : "choice", word,
         suggestion(word, names_of(command.subcommands)));
  }
  if (!command.run) {
    if (app.get_subcommands().empty()) {
      fail("{} needs one of: {}; see --help", command.name,
           join(names_of(command.subcommands), ", "));
    }
    const CLI::App& chosen = *app.get_subcommands().front();
    path.push_back(chosen.get_name());
    return dispatch(chosen, *find_named(command.subcommands, chosen.get_name()), std::move(path));
  }
  Arguments arguments(std::move(path));
  for (const Option& option : command.options) {
    const auto& values = app.get_option(option.name)->results();
    if (values.size() > 1 && !option.repeats && !option.value.empty())
      fail("{} is given more than once", option.name);
    const bool file = option.value.starts_with("FILE") || option.value.starts_with("LOG");
    for (const std::string& value : values) {
      arguments.add(option.name, option.value.empty() ? std::string(Arguments::switch_on)
                                 : file               ? given_or_shipped(value)
                                                      : value);
    }
  }
  try {
    return command.run(arguments);
  } catch (const WriteError& error) {
    const char* option = find_named(command.options, "--out") != nullptr ? "--out" : "--data";
    warn(fmt::format("{}; {}, or choose another folder with {}. {}", error.what(),
                     error.disk_full ? "free some space" : "make it writable", option,
                     way_forward()));
    return error.disk_full ? machine_lacks : bad_input;
  }
}

int run(int argc, char** argv) {
  const Command program = program_command();
  // What a shell is completing need not parse.
  if (argc > 1 && argv[1] == completion_request) {
    for (const std::string& word : completions(program, {argv + 2, argv + argc})) show(word + '\n');
    return done;
  }
  CLI::App app(program.summary, program.name);
  app.set_version_flag("--version", fmt::format("genbound {}", version()));
  describe(app, program);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    fail("{}; see --help", error.what());
  }
  return dispatch(app, program, {});
}

int complain(const char* message, ExitCode code) {
  std::fflush(stdout);
  std::fprintf(stderr, "genbound: %s\n", message);
  return code;
}

}  // namespace
}  // namespace genbound::cli

int main(int argc, char** argv) {
  using namespace genbound::cli;
  explain_interruptions();
  try {
    const int code = run(argc, argv);
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return code;
    return complain("cannot write to standard output", machine_lacks);
  } catch (const genbound::MachineError& error) {
    return complain(error.what(), machine_lacks);
  } catch (const genbound::deep::SelftestFailed& error) {
    return complain(error.what(), check_failed);
  } catch (const std::system_error& error) {
    return complain(error.what(), machine_lacks);
  } catch (const std::bad_alloc&) {
    return complain("out of memory; try smaller sizes or fewer --threads", machine_lacks);
  } catch (const std::exception& error) {
    return complain(error.what(), bad_input);
  }
}
