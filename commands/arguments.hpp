#pragma once

#include <functional>
#include <string>
#include <vector>

namespace genbound::commands {

/// The options that cannot change a result.
inline const std::vector<std::string> incidental_options{"--out", "--shard", "--threads"};

/// One value of an option, as text. The name is "--seed", or "ID" for a positional.
struct Argument {
  std::string name;
  std::string value;
};

/// The value of an option that takes none. No argument can hold a zero byte.
inline constexpr std::string_view switch_on{"\0", 1};

/// A request in words. They name its run, and make the commands that repeat it.
struct Arguments {
  /// The command's own words, as {"simulate", "sgd"}.
  std::vector<std::string> path;
  std::vector<Argument> given;
  /// As in `Context`.
  std::function<std::string(const std::vector<std::string>&)> write_command = {};

  bool has(const std::string& name) const { return !list(name).empty(); }
  std::vector<std::string> list(const std::string& name) const;

  /// The words of these options, or of all but these, as they were given.
  std::vector<std::string> words(const std::vector<std::string>& names, bool keep = true) const;
  /// The whole command line, less what cannot change the results.
  std::string command_line() const;
  /// Another command of the same front end. Its words start with "genbound".
  std::string command_of(const std::vector<std::string>& command) const;
};

}  // namespace genbound::commands
