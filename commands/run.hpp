#pragma once

#include "commands/command.hpp"

namespace genbound::commands {

/// A request to compute something, which may be saved.
struct RunRequest : Request {
  Count seed;
  Count threads;
  Text out;

  std::uint64_t seed_or_default() const { return seed.value_or(1); }

 protected:
  Option threads_option(std::string help);
  Option out_option();
  Options run_options();
};

/// What every computing command shares: threads, the head of result.json, and saving it.
class Run {
 public:
  /// `arguments` are the request's, from `in_words`.
  Run(std::string kind, const RunRequest& request, Arguments arguments, const Context& context);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  const Arguments& arguments() const { return arguments_; }
  const Context& context() const { return context_; }

  /// In place of the version and the command line, whose spelling may vary. Before `add_input`.
  void identify_by(const std::string& settings);
  /// Notes the content of an input file, which is part of what identifies the run.
  void add_input(std::uint64_t fingerprint);
  /// Complete once the inputs are read.
  std::string id() const;

  enum class Saving { never, if_asked, usually };
  /// Checks the result folder and starts the clock. Call it once the inputs are read.
  void start(Saving saving = Saving::usually);
  /// The same for a run that writes these files into this folder before its result.
  void start_in(const std::filesystem::path& folder, const Texts& outputs);

  /// Saves the result, shows it, and then draws the report.
  Output finish(const Json& body, std::string text, ExitCode code = done);

  double elapsed_seconds() const { return clock_.seconds(); }
  Json& result() { return result_; }

 private:
  Arguments arguments_;
  const Context& context_;
  int outer_threads_;
  CancelScope cancel_scope_;
  std::string identity_;
  Json result_;
  Text out_;
  bool saves_ = false;
  Stopwatch clock_;
};

/// Saves a result that its run did not, with its report. Returns the folder.
std::filesystem::path save(const Json& result, const std::filesystem::path& out,
                           const Context& context);
/// Draws the report of a saved result, and tells where it is.
void finish_report(const std::filesystem::path& folder, const Context& context);
std::string report_command_for(const std::filesystem::path& folder);
/// Shows an answer that is not saved.
Output answered(Answer answer, const Context& context, ExitCode code = done);

Json machine_json();

}  // namespace genbound::commands
