#pragma once

#include <filesystem>
#include <functional>

#include "base/cancel.hpp"
#include "base/progress.hpp"
#include "commands/lent.hpp"
#include "io/json.hpp"

namespace genbound::commands {

/// How a command ended. The program exits with this number.
enum ExitCode { done = 0, check_failed = 1, bad_input = 2, machine_lacks = 3 };

/// What a command says, for a program and for a person.
struct Answer {
  Json document;
  std::string text;
};

/// What every command returns, beside the results that are its own.
struct Output {
  Answer answer;
  ExitCode code = done;
  /// Empty if nothing was saved.
  std::filesystem::path folder;
};

using genbound::Cancelled;

/// What a front end lends to a command. By default a command is silent, and runs to its end.
struct Context {
  using Listener = std::function<void(const std::string&)>;

  Listener warn = [](const std::string&) {};
  /// A line for a person that is no part of the answer, such as where the report is.
  Listener tell = [](const std::string&) {};
  /// Gets the answer as soon as it is saved. Drawing the report takes a while longer.
  std::function<void(const Answer&)> show = [](const Answer&) {};
  /// Gets a sentence on what is kept, and how to go on, whenever that changes.
  Listener way_forward = [](const std::string&) {};
  ProgressSink progress = [](const std::string&, double) {};
  /// Asked often, from any thread. If it says so, Cancelled is thrown.
  std::function<bool()> is_cancelled = [] { return false; };
  /// Whether a request without `out` gets a new folder under results/. Trainings always need one.
  bool saves_unasked = false;
  Lent lent;
  /// Writes a command that repeats a run, from its words. If empty, it is written for a shell.
  std::function<std::string(const std::vector<std::string>&)> write_command;

  /// For the libraries: reports progress, and cancels.
  ProgressSink sink() const {
    return [stops = is_cancelled, report = progress](const std::string& stage, double fraction) {
      if (stops()) throw Cancelled();
      report(stage, fraction);
    };
  }
};

}  // namespace genbound::commands
