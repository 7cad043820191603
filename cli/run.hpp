#pragma once

#include <filesystem>

#include "base/progress.hpp"
#include "cli/command.hpp"
#include "io/json.hpp"

namespace genbound::cli {

/// --seed, --threads, --out and --json.
std::vector<Option> run_options();
Option out_option();
Option json_option();
/// The flag of a simulator's or a training's parameter.
Option option_of(const ParameterSpec& spec);

/// What every computing command shares: threads, the head of result.json, and saving it.
class Run {
 public:
  Run(std::string kind, const Arguments& arguments);

  /// In place of the version and the command line, whose spelling may vary. Before `add_input`.
  void identify_by(const std::string& settings);
  /// Notes the content of an input file, which is part of what identifies the run.
  void add_input(std::uint64_t fingerprint);
  /// Checks the result folder and starts the clock. Call it once the inputs are read.
  /// `outputs` are files that the run writes before its result.
  void start(bool saves = true, const std::vector<std::string>& outputs = {});

  /// Saves the result, prints the table or the JSON, and then draws the report.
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

/// Draws the report of a saved result, and says where it is.
void finish_report(const std::filesystem::path& folder, bool json);
std::string report_command_for(const std::filesystem::path& folder);

Json machine_json();
/// Writes to standard output. A failure does not stop the work; `main` reports it at the end.
void show(std::string_view text);
void warn(const std::string& message);

}  // namespace genbound::cli
