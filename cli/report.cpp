#include "reports/report.hpp"

#include "base/error.hpp"
#include "cli/run.hpp"
#include "cli/stopping.hpp"
#include "cli/verify_shards.hpp"
#include "deep/sweep/merge.hpp"
#include "io/result_folder.hpp"

namespace genbound::cli {
namespace {

ExitCode redraw(const Arguments& arguments) {
  if (!arguments.has("DIR")) fail("report needs a result folder; see --help");
  std::filesystem::path folder = std::filesystem::absolute(arguments.text("DIR"));
  if (folder.filename() == "result.json") folder = folder.parent_path();
  if (arguments.has("--out")) {
    const std::filesystem::path copy = std::filesystem::absolute(arguments.text("--out"));
    set_way_forward("The first folder is untouched.");
    copy_result_folder(std::exchange(folder, copy), copy);
  }
  set_way_forward(fmt::format("The results are whole; to finish the report, run: {}",
                              report_command_for(folder)));
  const std::optional<MergedVerify> merged = merge_verify(folder);
  if (merged && !arguments.has("--json")) show(merged->table);
  std::string problem;
  const auto draw = [&] { problem = write_report(folder); };
  const bool sweep = deep::merge_sweep(folder, draw);
  if (!sweep) draw();
  const Json warnings = sweep ? read_result(folder).at("warnings") : Json::array();
  for (const std::string warning : warnings) warn(warning);
  const std::string page = (folder / "report.html").lexically_normal().string();
  show(arguments.has("--json")
           ? json_text({{"report", page}, {"figures", problem.empty()}, {"warnings", warnings}})
           : fmt::format("Report: {}\n", page));
  if (!problem.empty()) warn(problem);
  if (merged && merged->code != done) return merged->code;
  return problem.empty() ? done : machine_lacks;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Merge a result folder's shards, and draw its tables, figures and report",
          .options = {{"DIR", "DIR", "A folder with a result.json, or with shards"},
                      {"--out", "DIR", "Work on a copy in this new folder, as for a read-only one"},
                      json_option()},
          .examples = {"genbound report my-run"},
          .run = redraw};
}

}  // namespace genbound::cli
