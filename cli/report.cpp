#include "reports/report.hpp"

#include "cli/run.hpp"
#include "io/error.hpp"

namespace genbound::cli {
namespace {

ExitCode redraw(const Arguments& arguments) {
  if (!arguments.has("DIR")) fail("report needs a result folder; see --help");
  std::filesystem::path folder = std::filesystem::absolute(arguments.text("DIR"));
  if (folder.filename() == "result.json") folder = folder.parent_path();
  const std::string problem = write_report(folder);
  const std::string page = (folder / "report.html").lexically_normal().string();
  fmt::print("{}", arguments.has("--json")
                       ? json_text({{"report", page}, {"figures", problem.empty()}})
                       : fmt::format("Report: {}\n", page));
  if (!problem.empty()) warn(problem);
  return problem.empty() ? done : machine_lacks;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Draw a result folder's tables, figures and report again",
          .options = {{"DIR", "DIR", "A folder with a result.json"}, json_option()},
          .examples = {"genbound report results/my-run"},
          .run = redraw};
}

}  // namespace genbound::cli
