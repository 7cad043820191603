#include "cli/run.hpp"

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/simd.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "cli/stopping.hpp"
#include "io/result_folder.hpp"
#include "reports/report.hpp"

namespace genbound::cli {

Option out_option() {
  return {"--out", "DIR", "The result folder"};
}

Option json_option() {
  return {"--json", "", "Print one JSON document instead of a table"};
}

Option option_of(const ParameterSpec& spec) {
  const std::string fallback = to_text(spec.fallback);
  const std::string value = !spec.domain.choices.empty()  ? join(spec.domain.choices, "|")
                            : spec.domain.whole           ? "N"
                            : spec.domain.range.bounded() ? "X"
                            : fallback.empty()            ? "FILE"
                                                          : "NAME";
  return {fmt::format("--{}", spec.name), value,
          fallback.empty() ? spec.meaning : fmt::format("{} (default {})", spec.meaning, fallback)};
}

std::vector<Option> run_options() {
  return {{"--seed", "N", "The same seed gives the same numbers (default 1)"},
          {"--threads", "N", "Threads to use; they change no number (default: all cores)"},
          out_option(),
          json_option()};
}

Json machine_json() {
  return {{"processor", processor_name()},
          {"system", system_name()},
          {"simd", name_of(instruction_set())}};
}

Run::Run(std::string kind, const Arguments& arguments)
    : arguments_(arguments), identity_(fmt::format("{} {}", version(), arguments.command_line())) {
  set_thread_count(
      static_cast<int>(arguments.number("--threads", thread_count(), Domain::counts(1, 1024))));
  result_ = {{"format", result_format},  {"version", version()},
             {"kind", std::move(kind)},  {"command", arguments.command_line()},
             {"seed", arguments.seed()}, {"machine", machine_json()}};
}

void Run::identify_by(const std::string& settings) {
  identity_ = settings;
}

void Run::add_input(std::uint64_t fingerprint) {
  identity_ += fmt::format(" {}", fingerprint);
}

void Run::start(bool saves, const std::vector<std::string>& outputs) {
  saves_ = saves;
  result_["run_id"] = fmt::format("{:016x}", stable_hash(identity_));
  if (saves_) check_result_folder(arguments_.text("--out"), result_["run_id"], outputs);
  clock_ = {};
}

void Run::finish(const Json& body, const std::string& table) {
  result_["elapsed_seconds"] = clock_.seconds();
  result_.update(body);
  const bool json = arguments_.has("--json");
  const std::string printed = json ? json_text(result_) : table;
  if (!saves_) return show(printed);
  std::filesystem::path folder;
  try {
    // Naming the tables means making them, and only a folder with files in it can have one already.
    const std::filesystem::path out = arguments_.text("--out");
    std::error_code absent;
    const bool has_files = !std::filesystem::is_empty(out, absent) && !absent;
    folder =
        write_result(out, result_, has_files ? tables_of(result_) : std::vector<std::string>());
  } catch (const std::exception&) {
    show(printed);  // so that the answer is not lost with the file
    throw;
  }
  show(printed);
  finish_report(folder, json);
}

std::string report_command_for(const std::filesystem::path& folder) {
  const bool like_option = folder.string().starts_with('-');
  return shell_command({"genbound", "report", (like_option ? "." / folder : folder).string()});
}

void finish_report(const std::filesystem::path& folder, bool json) {
  set_way_forward(fmt::format("The results are saved; to finish the report, run: {}",
                              report_command_for(folder)));
  if (const std::string problem = write_report(folder); !problem.empty())
    warn(fmt::format("{}. {}", problem, way_forward()));
  const std::filesystem::path page = std::filesystem::absolute(folder / "report.html");
  std::fputs(fmt::format("Report: {}\n", page.lexically_normal().string()).c_str(),
             json ? stderr : stdout);
}

void show(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

void warn(const std::string& message) {
  std::fputs(fmt::format("genbound: {}\n", one_line(message)).c_str(), stderr);
}

}  // namespace genbound::cli
