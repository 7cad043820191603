#include "commands/run.hpp"

#include "base/error.hpp"
#include "base/machine.hpp"
#include "base/simd.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "io/result_folder.hpp"
#include "reports/report.hpp"

namespace genbound::commands {
namespace {

std::filesystem::path write_beside_users_files(const std::filesystem::path& out,
                                               const Json& result) {
  // Naming the tables means making them, and only a folder with files in it can have one already.
  std::error_code absent;
  const bool has_files = !std::filesystem::is_empty(out, absent) && !absent;
  return write_result(out, result, has_files ? tables_of(result) : Texts());
}

}  // namespace

Option RunRequest::threads_option(std::string help) {
  return {"--threads", "N", std::move(help), &threads, Domain::counts(1, 1024)};
}

Option RunRequest::out_option() {
  return {"--out", "DIR", "The result folder", &out};
}

Options RunRequest::run_options() {
  return {{"--seed", "N", "The same seed gives the same numbers (default 1)", &seed},
          threads_option("Threads to use; they change no number (default: all cores)"),
          out_option()};
}

Json machine_json() {
  return {{"processor", processor_name()},
          {"system", system_name()},
          {"simd", name_of(instruction_set())}};
}

Run::Run(std::string kind, const RunRequest& request, Arguments arguments, const Context& context)
    : arguments_(std::move(arguments)),
      context_(context),
      outer_threads_(thread_count()),
      cancel_scope_(&context.is_cancelled),
      out_(request.out) {
  arguments_.write_command = context.write_command;
  identity_ = fmt::format("{} {}", version(), arguments_.command_line());
  result_ = {{"format", result_format},           {"version", version()},
             {"kind", std::move(kind)},           {"command", arguments_.command_line()},
             {"seed", request.seed_or_default()}, {"machine", machine_json()}};
  if (request.threads) set_thread_count(static_cast<int>(*request.threads));
}

Run::~Run() {
  set_thread_count(outer_threads_);
}

void Run::identify_by(const std::string& settings) {
  identity_ = settings;
}

void Run::add_input(std::uint64_t fingerprint) {
  identity_ += fmt::format(" {}", fingerprint);
}

std::string Run::id() const {
  return fmt::format("{:016x}", stable_hash(identity_));
}

void Run::start(Saving saving) {
  saves_ =
      saving != Saving::never && (out_ || (saving == Saving::usually && context_.saves_unasked));
  result_["run_id"] = id();
  if (saves_) check_result_folder(out_.value_or(""), id());
  clock_ = {};
}

void Run::start_in(const std::filesystem::path& folder, const Texts& outputs) {
  check_result_folder(folder, id(), outputs);
  out_ = folder.string();
  start();
  claim_result_folder(folder, id());
}

Output Run::finish(const Json& body, std::string text, ExitCode code) {
  result_["elapsed_seconds"] = clock_.seconds();
  result_.update(body);
  Output output{{result_, std::move(text)}, code};
  if (!saves_) return answered(std::move(output.answer), context_, code);
  try {
    output.folder = write_beside_users_files(out_.value_or(""), result_);
  } catch (const std::exception&) {
    context_.show(output.answer);  // so that the answer is not lost with the file
    throw;
  }
  context_.show(output.answer);
  finish_report(output.folder, context_);
  return output;
}

std::filesystem::path save(const Json& result, const std::filesystem::path& out,
                           const Context& context) {
  check_result_folder(out, result.at("run_id"));
  std::filesystem::path folder = write_beside_users_files(out, result);
  finish_report(folder, context);
  return folder;
}

Output answered(Answer answer, const Context& context, ExitCode code) {
  context.show(answer);
  return {std::move(answer), code};
}

std::string report_command_for(const std::filesystem::path& folder) {
  const bool like_option = folder.string().starts_with('-');
  return shell_command({"genbound", "report", (like_option ? "." / folder : folder).string()});
}

void finish_report(const std::filesystem::path& folder, const Context& context) {
  const std::string way_forward = fmt::format(
      "The results are saved; to finish the report, run: {}", report_command_for(folder));
  context.way_forward(way_forward);
  if (const std::string problem = write_report(folder); !problem.empty())
    context.warn(fmt::format("{}. {}", problem, way_forward));
  const std::filesystem::path page = std::filesystem::absolute(folder / "report.html");
  context.tell(fmt::format("Report: {}", page.lexically_normal().string()));
}

}  // namespace genbound::commands
