#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "reports/content.hpp"
#include "reports/correlation_text.hpp"
#include "reports/html.hpp"
#include "reports/tables.hpp"

namespace genbound {
namespace {

using html::escape;
using html::tag;
using TextRows = std::vector<std::vector<std::string>>;

std::string scores_markup(const Json& result) {
  const std::vector<Heading> all = headings(result);
  TextRows rows{{"measure", "n"}};
  for (const Heading& heading : all) rows[0].push_back(heading.name);
  for (const std::string& name : measures_by_strength(result)) {
    const Json& scores = result["measures"][name];
    rows.push_back({escape(name), html::text(scores, "n")});
    for (const Heading& heading : all) {
      const std::string interval = tag("small", interval_of(scores, heading.key));
      rows.back().push_back(tag("span", decimals(scores.at(heading.key)) + interval, "number"));
    }
  }
  return html::table(rows);
}

std::string axes_markup(const Json& result) {
  if (!result.contains("axes")) return "";
  TextRows rows{{"measure"}};
  for (const std::string axis : result["axes"]) rows[0].push_back(escape(axis));
  for (const std::string& name : measures_by_strength(result)) {
    rows.push_back({escape(name)});
    for (const std::string axis : result["axes"]) {
      rows.back().push_back(decimals(result["measures"][name].at("kendall_by_axis").at(axis)));
    }
  }
  return tag("h2", "Kendall’s τ along each axis") +
         tag("p", "Its mean over the groups of configurations in which only that axis varies.",
             "quiet") +
         html::table(rows);
}

std::vector<Figure> correlation_figures(const Json& result) {
  std::vector<Panel> panels;
  for (const Json& plot : result.at("scatter")) {
    const Json& scores = result.at("measures").at(plot.at("measure").get<std::string>());
    const std::size_t count = plot.at("values").size();
    Series runs{
        scores.at("n") == count ? "" : fmt::format("{} of {} rows", count, scores["n"].dump()),
        Series::Style::first};
    for (std::size_t i = 0; i < count; ++i) {
      const double target = plot.at("targets").at(i);
      runs.points.push_back({plot["values"][i], target, target, target});
    }
    panels.push_back({.title = fmt::format("Pearson {}, Kendall {}", decimals(scores.at("pearson")),
                                           decimals(scores.at("kendall"))),
                      .x_label = shorten(plot["measure"].get<std::string>(), 46),
                      .x = Panel::X::scatter,
                      .series = {std::move(runs)}});
  }
  return paginate({"measures", "The target against the leading measures; each point is a row.",
                   shorten(result.at("target").get<std::string>(), 36)},
                  std::move(panels));
}

std::string scores_csv(const Json& result) {
  Json records = Json::array();
  for (const auto& measure : result.at("measures").items()) {
    Json record{{"measure", measure.key()}};
    record.update(measure.value());
    for (const std::string axis : result.value("axes", Json::array())) {
      record["kendall_along_" + axis] = measure.value().at("kendall_by_axis").at(axis);
    }
    records.push_back(std::move(record));
  }
  return scalars_csv(records);
}

std::string correlation_page(const Json& result, const std::vector<std::string>& figures) {
  std::string body =
      tag("p", escape(correlation_summary(result)), "notice") + scores_markup(result);
  for (const std::string& note : correlation_notes(result)) body += tag("p", escape(note), "quiet");
  for (const std::string note : result.at("notes")) body += tag("p", escape(note) + '.', "quiet");
  body += axes_markup(result);
  if (!figures.empty()) body += tag("h2", "The leading measures") + join(figures, "");
  return html::page(fmt::format("What predicts {}", html::text(result, "target")),
                    body + html::about_run(result));
}

}  // namespace

ReportContent correlation_report(const Json& result) {
  return {{{"measures.csv", scores_csv(result)}},
          correlation_figures(result),
          [&result](const auto& figures) { return correlation_page(result, figures); }};
}

}  // namespace genbound
