#include "cli/completion.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/claims/catalogue.hpp"
#include "cli/terminal.hpp"

namespace genbound::cli {
namespace {

const std::map<std::string_view, std::string_view> completion_scripts{
#include "genbound.bash.inc"
    ,
#include "genbound.fish.inc"
    ,
#include "genbound.zsh.inc"
};

std::vector<std::string> values_of(const Option& option) {
  if (option.value.find('|') != std::string::npos) return split(option.value, '|');
  std::vector<std::string> ids;
  if (option.name != "ID") return ids;
  for (const Claim& claim : builtin_claims()) ids.push_back(claim.id);
  return ids;
}

std::vector<std::string> candidates(const Command& command, const std::vector<std::string>& before,
                                    const std::string& word) {
  const Option* last = before.empty() ? nullptr : find_named(command.options, before.back());
  if (last != nullptr && last->name.starts_with("--") && !last->value.empty())
    return values_of(*last);
  if (word.starts_with('-')) {
    std::vector<std::string> names = names_of(command.options);
    names.emplace_back("--help");
    return names;
  }
  if (!command.subcommands.empty()) return names_of(command.subcommands);
  const bool has_positional = !command.options.empty() && !command.options[0].name.starts_with('-');
  return has_positional ? values_of(command.options[0]) : std::vector<std::string>();
}

commands::Output print_script(const std::vector<Argument>& given,
                              const commands::Context& /*context*/) {
  if (given.empty()) fail("completion needs one of: bash, fish, zsh");
  ParameterSpec{.name = "SHELL", .domain = Domain::one_of({"bash", "fish", "zsh"})}.check(
      given[0].value);
  print(completion_scripts.at(fmt::format("genbound.{}", given[0].value)));
  return {};
}

}  // namespace

std::vector<std::string> completions(const Command& command, std::vector<std::string> words) {
  if (words.empty()) words.emplace_back();
  if (const Command* inner = words.size() > 1 ? find_named(command.subcommands, words[0]) : nullptr)
    return completions(*inner, {words.begin() + 1, words.end()});
  const std::string word = words.back();
  words.pop_back();
  std::vector<std::string> found = candidates(command, words, word);
  std::erase_if(found, [&](const std::string& each) { return !each.starts_with(word); });
  return found;
}

Command completion_command() {
  return {.name = "completion",
          .summary = "Print a script that completes commands, options and claims in a shell",
          .examples = {"source <(genbound completion bash)"},
          .options = {{"SHELL", "bash|fish|zsh", "An installed genbound has these already"}},
          .run = print_script};
}

}  // namespace genbound::cli
