#include "reports/claim_tracking.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "reports/claim_figures.hpp"
#include "reports/html.hpp"

namespace genbound {
namespace {

std::vector<const Json*> tracked_cells(const Json& claim) {
  std::vector<const Json*> cells;
  for (const Json& cell : claim.at("cells")) {
    if (cell.contains("tracked") && cell.at("verdict") != "assumptions-unmet")
      cells.push_back(&cell);
  }
  return cells;
}

std::string tracked_label(const Json& expression) {
  return shorten(expression.get<std::string>(), 16);
}

void add_mean(Series& series, double x, const Json& mean) {
  const PlotPoint point = point_of(x, mean, "mean");
  if (std::abs(x) < 1e300 && std::abs(point.y) < 1e300) series.points.push_back(point);
}

void keep_if_drawn(std::vector<Panel>& panels, Panel panel) {
  std::erase_if(panel.series, [](const Series& series) { return series.points.empty(); });
  if (!panel.series.empty() && panel.series[0].points.size() > 1)
    panels.push_back(std::move(panel));
}

std::vector<Figure> clouds(const Json& track, const std::vector<const Json*>& cells,
                           const std::string& name) {
  std::vector<Panel> panels;
  for (std::size_t m = 0; m < track.at("by").size(); ++m) {
    const double tau = get_number(track["by"][m], "kendall");
    Panel panel{std::isnan(tau)
                    ? ""
                    : fmt::format("Kendall's τ = {:.2f}", std::round(100 * tau) / 100 + 0.0),
                shorten(track["by"][m].at("measure").get<std::string>(), 40),
                Panel::X::cloud,
                {{tracked_label(track.at("target")), Series::Style::first},
                 {"its bound", Series::Style::second}}};
    for (const Json* cell : cells) {
      const Json& means = cell->at("tracked").at(0);
      const double x = get_number(means.at("by").at(m), "mean");
      add_mean(panel.series[0], x, means.at("target"));
      if (m == 0 && means.contains("bound")) add_mean(panel.series[1], x, means["bound"]);
    }
    // Intervals would hide a cloud.
    for (Series& series : panel.series) {
      for (PlotPoint& point : series.points) point.lo = point.hi = point.y;
    }
    keep_if_drawn(panels, std::move(panel));
  }
  return paginate(
      {name,
       fmt::format(
           "The target, {}, against each measure, with a point for each cell that meets the "
           "assumptions. A measure that tracks it makes the points rise.",
           track.at("target").get<std::string>()),
       shorten(track["target"].get<std::string>(), 24)},
      std::move(panels));
}

std::vector<Figure> courses(const Json& track, const std::vector<const Json*>& cells,
                            const std::string& name) {
  const auto along = track.at("along").get<std::string>();
  std::vector<Panel> panels;
  for (const Json* cell : cells) {
    const std::string series = cell->value("series", "");
    Panel panel{replace_all(replace_all(series, " * ", "·"), " / ", "/"),
                along,
                Panel::X::settings,
                {{tracked_label(track.at("target")), Series::Style::first}}};
    for (const Json& measure : track.at("by")) {
      const auto style = std::min(panel.series.size(), std::size_t{3});
      panel.series.push_back(
          {tracked_label(measure.at("measure")), static_cast<Series::Style>(style)});
    }
    for (std::size_t s = 0; s < cell->at("tracked").size(); ++s) {
      const Json& means = (*cell)["tracked"][s];
      const double x = get_number(cell->at("slope_over").at(s), along);
      add_mean(panel.series[0], x, means.at("target"));
      for (std::size_t m = 1; m < panel.series.size(); ++m)
        add_mean(panel.series[m], x, means.at("by").at(m - 1));
    }
    keep_if_drawn(panels, std::move(panel));
  }
  return paginate({name,
                   fmt::format("The target, {}, and its measures along {}, with their intervals.",
                               track.at("target").get<std::string>(), along),
                   "value"},
                  std::move(panels));
}

}  // namespace

std::vector<Figure> tracking_figures(const Json& claim, const std::string& stem) {
  const std::vector<const Json*> cells = tracked_cells(claim);
  if (cells.empty()) return {};
  const auto draw = cells[0]->contains("slope_over") ? courses : clouds;
  return draw(claim.at("track"), cells, stem + "-track");
}

std::string tracking_table(const Json& claim) {
  using html::tag;
  using html::text;
  if (!claim.contains("track")) return "";
  const Json& measures = claim["track"].at("by");
  std::vector<std::vector<std::string>> rows{{"key"}};
  std::set<std::string> keys;
  for (const Json& measure : measures) {
    rows[0].push_back(text(measure, "measure"));
    for (const auto& item : measure.at("pairs").items()) keys.insert(item.key());
  }
  for (const std::string& key : keys) {
    auto& row = rows.emplace_back(1, html::escape(key));
    for (const Json& measure : measures) {
      const Json pairs = measure["pairs"].value(key, Json::object());
      row.push_back(tag("span",
                        fmt::format("{} / {} / {}", pairs.value("same", 0),
                                    pairs.value("opposite", 0), pairs.value("unresolved", 0)),
                        "number"));
    }
  }
  if (keys.empty()) return "";
  return tag("h3", "What tracks " + text(claim["track"], "target")) +
         tag("p", text(claim["track"], "finding") +
                      " The table counts the pairs of settings that differ in one key: those that "
                      "the measure puts in the same order / in the opposite order / that the "
                      "intervals leave open.") +
         html::table(rows, "short");
}

}  // namespace genbound
