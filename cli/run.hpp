#pragma once

#include "cli/command.hpp"
#include "io/json.hpp"
#include "io/progress.hpp"

namespace genbound::cli {

/// --seed, --threads, --out and --json.
std::vector<Option> run_options();
Option out_option();
Option json_option();

/// What every computing command shares: threads, the head of result.json, and saving it.
class Run {
 public:
  Run(std::string kind, const Arguments& arguments);

  /// In place of the version and the command line, whose spelling may vary. Before `add_input`.
  void identify_by(const std::string& settings);
  /// Notes the content of an input file, which is part of what identifies the run.
  void add_input(std::uint64_t fingerprint);
  /// Checks the result folder and starts the clock. Call it once the inputs are read.
  void start(bool saves = true);

  /// Prints the table or the JSON, and saves the result folder with its report.
  void finish(const Json& body, const std::string& table);

  double elapsed_seconds() const { return clock_.seconds(); }
  Json& result() { return result_; }

 private:
  const Arguments& arguments_;
  std::string identity_;
  Json result_;
  bool saves_ = true;
  Stopwatch clock_;
};

Json machine_json();
void warn(const std::string& message);
/// Text broken into lines for a terminal, each with the indent.
std::string wrapped(const std::string& text, const std::string& indent = "");

}  // namespace genbound::cli
