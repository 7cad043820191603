#include "io/text.hpp"
#include "reports/content.hpp"
#include "reports/html.hpp"
#include "reports/tables.hpp"

namespace genbound {
namespace {

using html::tag;
using html::text;

Figure sequence_figure(const Json& result) {
  Panel panel{.x_label = "row",
              .x = Panel::X::continuous,
              .series = {{"mean so far", Series::Style::first},
                         {"confidence sequence", Series::Style::third},
                         {"", Series::Style::third},
                         {"alarm limit", Series::Style::second}}};
  // The first intervals are so wide that they would flatten the rest.
  const double first_row = result.at("sequence").at(0).at("row");
  const double alarm = get_number(result, "alarm_row");
  double skipped = get_number(result, "block_rows") / 20;
  if (alarm >= first_row) skipped = std::min(skipped, (alarm - first_row) / 2);
  for (const Json& entry : result["sequence"]) {
    if (get_number(entry, "row") < first_row + std::floor(skipped)) continue;
    for (std::size_t s = 0; const double y : {entry.at("mean"), entry.at("lower"),
                                              entry.at("upper"), result.at("limit")}) {
      panel.series[s++].points.push_back({entry.at("row"), y, y, y});
    }
  }
  if (alarm >= first_row) {
    const double limit = result["limit"];
    panel.series.push_back({"alarm", Series::Style::event, {{alarm, limit, limit, limit}}});
  }
  return {"sequence",
          "If the mean is constant, it stays between the two curves throughout, with probability 1 "
          "− δ. The alarm is raised when the lower one passes the limit.",
          result.at("columns").size() == 2 ? "deployed − candidate" : "loss",
          {panel},
          410};
}

}  // namespace

ReportContent monitor_report(const Json& result) {
  ReportContent content{.page = [&result](const std::vector<std::string>& figures) {
    const std::vector<std::string> columns = result.at("columns");
    std::vector<std::vector<std::string>> rows{{"watched", html::escape(join(columns, " less "))}};
    for (const auto& [key, words] : {std::pair{"rows", "rows"},
                                     {"mean", "mean"},
                                     {"lower", "its lower limit, if it is constant"},
                                     {"upper", "its upper limit"},
                                     {"limit", "the mean that is tolerated"},
                                     {"alarm_row", "row of the alarm"},
                                     {"log_wealth", "log wealth"},
                                     {"log_threshold", "log wealth that alarms"}}) {
      rows.push_back({words, html::estimate(result, key)});
    }
    return html::page("Retrain or wait",
                      tag("p", text(result, "finding"),
                          result.at("decision") == "retrain" ? "notice violated" : "notice") +
                          join(figures, "") + html::table(rows, "short") + html::about_run(result));
  }};
  if (result.at("sequence").empty()) return content;
  content.tables = {{"sequence.csv", scalars_csv(result["sequence"])}};
  content.figures = {sequence_figure(result)};
  return content;
}

ReportContent plan_report(const Json& result) {
  Json answers = result.at("answers");
  std::vector<std::vector<std::string>> rows{{"samples", "meaning"}};
  for (Json& answer : answers) {
    const std::string field = answer.at("field");
    answer["samples"] = result.at(field);
    rows.push_back({result[field].is_null() ? "none" : text(result, field),
                    text(answer, "meaning") + tag("small", text(result, field + "_reason"))});
  }
  return {{{"answers.csv", scalars_csv(answers)}}, {}, [&result, rows](const auto&) {
            return html::page("Samples needed", tag("p", text(result, "finding"), "notice") +
                                                    html::table(rows) + html::about_run(result));
          }};
}

}  // namespace genbound
