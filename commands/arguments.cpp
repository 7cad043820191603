#include "commands/arguments.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace genbound::commands {

std::vector<std::string> Arguments::list(const std::string& name) const {
  std::vector<std::string> found;
  for (const auto& [key, value] : given) {
    if (key == name) found.push_back(value);
  }
  return found;
}

std::vector<std::string> Arguments::words(const std::vector<std::string>& names, bool keep) const {
  std::vector<std::string> words;
  for (const auto& [name, value] : given) {
    if ((std::count(names.begin(), names.end(), name) > 0) != keep) continue;
    if (name.starts_with("--")) words.push_back(name);
    if (value != switch_on) words.push_back(value);
  }
  return words;
}

std::string Arguments::command_line() const {
  std::vector<std::string> all{"genbound"};
  for (const auto& part : {path, words(incidental_options, false)}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  return command_of(all);
}

std::string Arguments::command_of(const std::vector<std::string>& command) const {
  return write_command ? write_command(command) : shell_command(command);
}

}  // namespace genbound::commands
