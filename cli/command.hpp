#pragma once

#include <functional>

#include "cli/arguments.hpp"

namespace genbound::cli {

enum ExitCode { done = 0, check_failed = 1, bad_input = 2, machine_lacks = 3 };

struct Option {
  /// "--seed", or a positional's name.
  std::string name;
  /// What the value is called in the help; empty for a switch.
  std::string value;
  std::string help;
  bool repeats = false;
};

/// A command, described apart from the parser that reads it.
struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::vector<std::string> examples;
  std::function<ExitCode(const Arguments&)> run;
  /// With these, one of them runs instead.
  std::vector<Command> subcommands;
};

inline std::vector<Option> operator+(std::vector<Option> a, const std::vector<Option>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

Command claims_command();
Command simulate_command();
Command verify_command();
Command falsify_command();
Command report_command();
Command ref_command();
Command plan_command();
Command monitor_command();
Command correlate_command();
Command deep_train_command();
Command deep_sweep_command();
Command deep_online_command();
Command deep_measure_command();
Command deep_fetch_command();
Command deep_selftest_command();
Command doctor_command();
Command manual_command();
Command completion_command();
/// All of them, as a tree.
Command program_command();

}  // namespace genbound::cli
