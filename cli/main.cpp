#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/completion.hpp"
#include "cli/parse.hpp"
#include "cli/stopping.hpp"
#include "cli/terminal.hpp"
#include "deep/selftest/selftest.hpp"

namespace genbound::cli {
namespace {

using commands::ExitCode;

ExitCode run(int argc, char** argv) {
  const Command program = whole_program();
  // What a shell is completing need not parse.
  if (argc > 1 && argv[1] == completion_request) {
    for (const std::string& word : completions(program, {argv + 2, argv + argc}))
      print(word + '\n');
    return ExitCode::done;
  }
  const std::optional<Call> call = parse_call(program, argc, argv);
  if (!call) return ExitCode::done;
  try {
    ProgressLine progress;
    return call->command->run(call->given, terminal_context(call->json, progress)).code;
  } catch (const WriteError& error) {
    const bool has_out = find_named(call->command->options, "--out") != nullptr;
    warn(fmt::format("{}; {}, or choose another folder with {}. {}", error.what(),
                     error.disk_full ? "free some space" : "make it writable",
                     has_out ? "--out" : "--data", way_forward()));
    return error.disk_full ? ExitCode::machine_lacks : ExitCode::bad_input;
  }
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
  using enum genbound::commands::ExitCode;
  // With CUDA's default of 8 hardware queues, trainings would share one and wait on each other.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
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
