#include "commands/report.hpp"

#include "base/error.hpp"
#include "commands/claims/verify_shards.hpp"
#include "commands/run.hpp"
#include "deep/sweep/merge.hpp"
#include "io/result_folder.hpp"
#include "reports/report.hpp"

namespace genbound::commands {

Options ReportRequest::options() {
  return {{"DIR", "DIR", "A folder with a result.json, or with shards", &folder},
          {"--out", "DIR", "Work on a copy in this new folder, as for a read-only one", &out}};
}

ReportResult execute(const ReportRequest& request, const Context& context) {
  if (!request.folder) fail("report needs a result folder; see --help");
  std::filesystem::path folder = std::filesystem::absolute(*request.folder);
  if (folder.filename() == "result.json") folder = folder.parent_path();
  if (request.out) {
    const std::filesystem::path copy = std::filesystem::absolute(*request.out);
    context.way_forward("The first folder is untouched.");
    copy_result_folder(std::exchange(folder, copy), copy);
  }
  context.way_forward(fmt::format("The results are whole; to finish the report, run: {}",
                                  report_command_for(folder)));
  const std::optional<Output> merged = merge_verify(folder, context);
  // The verdicts are for a person. A program finds them in result.json.
  if (merged) context.show({nullptr, merged->answer.text});
  std::string problem;
  const auto draw = [&] { problem = write_report(folder); };
  const bool sweep = deep::merge_sweep(folder, draw);
  if (!sweep) draw();
  const Json warnings = sweep ? read_result(folder).at("warnings") : Json::array();
  for (const std::string warning : warnings) context.warn(warning);

  const std::string page = (folder / "report.html").lexically_normal().string();
  const Json json{{"report", page}, {"figures", problem.empty()}, {"warnings", warnings}};
  Output output = answered({json, fmt::format("Report: {}\n", page)}, context,
                           problem.empty() ? done : machine_lacks);
  output.folder = folder;
  if (!problem.empty()) context.warn(problem);
  if (merged && merged->code != done) output.code = merged->code;
  return {std::move(output), page, problem.empty()};
}

Command report_command() {
  return taking(
      ReportRequest(),
      {.name = "report",
       .summary = "Merge a result folder's shards, and draw its tables, figures and report",
       .examples = {"genbound report my-run"}});
}

}  // namespace genbound::commands
