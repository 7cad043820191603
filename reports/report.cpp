#include "reports/report.hpp"

#include "base/error.hpp"
#include "io/files.hpp"
#include "io/result_folder.hpp"
#include "reports/content.hpp"
#include "reports/gnuplot.hpp"
#include "reports/html.hpp"

namespace genbound {
namespace {

namespace fs = std::filesystem;

std::string figure_markup(const Figure& figure, const fs::path& folder,
                          const std::string& problem) {
  const fs::path svg = folder / (figure.name + ".svg");
  if (!fs::exists(svg)) return html::tag("p", "No figure: " + html::escape(problem) + ".", "quiet");
  return html::figure(figure, read_text(svg));
}

}  // namespace

ReportContent content_of(const Json& result, const fs::path& folder) {
  static const std::map<std::string, ReportContent (*)(const Json&)> kinds = {
      {"verify", claims_report},
      {"falsify", claims_report},
      {"simulate", simulation_report},
      {"ref", ref_report},
      {"plan", plan_report},
      {"monitor", monitor_report},
      {"correlate", correlation_report},
      {"train", training_report},
      {"measure", measures_report},
      {"sweep", sweep_report},
      {"online", online_report}};
  const auto kind = kinds.find(result.at("kind"));
  if (kind == kinds.end())
    fail("{}: a result of kind {} needs a newer genbound", folder.string(),
         json_line(result["kind"]));
  return kind->second(result);
}

std::vector<std::string> tables_of(const Json& result) {
  std::vector<std::string> names;
  try {
    // As the report will see it: with null for a number that is not finite.
    const Json stored = parse_json_if_whole(json_text(result));
    for (const auto& [name, text] : content_of(stored, {}).tables) names.push_back(name);
  } catch (const Json::exception&) {
    return {};  // the result must still be saved; write_report then names the fault
  }
  return names;
}

std::string write_report(const fs::path& folder) {
  const Json result = read_result(folder);
  try {
    const ReportContent content = content_of(result, folder);
    for (const auto& [name, text] : content.tables) write_atomically(folder / name, text);
    std::string problem = draw_figures(content.figures, folder / "figures");
    std::vector<std::string> figures;
    figures.reserve(content.figures.size());
    for (const Figure& figure : content.figures)
      figures.push_back(figure_markup(figure, folder / "figures", problem));
    write_atomically(folder / "report.html", content.page(figures));
    return problem;
  } catch (const Json::exception& error) {
    fail("{}: not a whole genbound result: {}", (folder / "result.json").string(), error.what());
  }
}

}  // namespace genbound
