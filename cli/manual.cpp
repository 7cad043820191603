#include <fmt/format.h>

#include "base/machine.hpp"
#include "base/text.hpp"
#include "cli/program.hpp"
#include "cli/terminal.hpp"

namespace genbound::cli {
namespace {

constexpr std::pair<std::string_view, std::string_view> manual_frame =
#include "manual.roff.inc"
    ;

/// One line that roff prints as it is.
std::string roff(const std::string& text) {
  std::string safe = replace_all(text, "\\", "\\e");
  safe = replace_all(replace_all(replace_all(safe, "-", "\\-"), "'", "\\(aq"), "^", "\\(ha");
  return fmt::format("\\&{}", safe);
}

std::string manual_sections(const Command& command, const std::string& path) {
  std::string text;
  for (const Command& inner : command.subcommands)
    text += manual_sections(inner, fmt::format("{} {}", path, inner.name));
  if (!command.run) return text;
  text = fmt::format(".SS \"{}\"\n{}.\n", path, roff(command.summary));
  for (const Option& option : command.options) {
    const bool flag = !option.is_positional();
    text +=
        fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option.name),
                    roff(flag || option.value.find('|') != std::string::npos ? option.value : ""),
                    roff(option.help));
  }
  for (const std::string& example : command.examples)
    text += fmt::format(".IP $ 2\n{}\n", roff(example));
  return text;
}

commands::Output print_manual(const std::vector<Argument>& /*given*/,
                              const commands::Context& /*context*/) {
  const std::string sections = manual_sections(whole_program(), "genbound");
  print(replace_all(replace_all(std::string(manual_frame.second), "%VERSION%", version()),
                    "%COMMANDS%\n", sections));
  return {};
}

}  // namespace

Command manual_command() {
  return {.name = "manual",
          .summary = "Print the manual page, with every command and option",
          .examples = {"genbound manual | man -l -"},
          .run = print_manual};
}

}  // namespace genbound::cli
