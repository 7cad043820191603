#include "reports/claim_figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/text.hpp"
#include "reports/claim_map.hpp"

namespace genbound {
namespace {

using Style = Series::Style;

/// The cells of one panel, each with its x.
struct Group {
  Panel panel;
  std::vector<std::pair<double, const Json*>> cells;
};

/// A panel for each swept series, and one more for the cells that stand alone.
std::vector<Group> group_cells(const Json& claim) {
  const auto key = [](const Json& cell) {
    return std::pair(cell.value("axis", ""), cell.value("series", ""));
  };
  const auto tested = [](const Json& cell) { return cell.at("verdict") != "assumptions-unmet"; };
  std::map<std::pair<std::string, std::string>, std::size_t> sizes;
  for (const Json& cell : claim.at("cells")) sizes[key(cell)] += tested(cell) ? 1 : 0;

  std::vector<Group> groups;
  double position = 0;
  for (const Json& cell : claim["cells"]) {
    ++position;
    if (!tested(cell)) continue;
    const auto [axis, series] = key(cell);
    const bool alone = axis.empty() || sizes[key(cell)] < 2;
    const Panel panel{
        alone ? "single cells" : replace_all(replace_all(series, " * ", "·"), " / ", "/"),
        alone ? "cell, as numbered in the table" : axis,
        alone ? Panel::X::cases : Panel::X::settings};
    auto group = std::find_if(groups.begin(), groups.end(), [&](const Group& g) {
      return g.panel.title == panel.title && g.panel.x_label == panel.x_label;
    });
    if (group == groups.end()) group = groups.insert(group, {panel});
    group->cells.emplace_back(alone ? position : cell.at("params").at(axis).get<double>(), &cell);
  }
  for (Group& group : groups) {
    std::sort(group.cells.begin(), group.cells.end());
    if (group.cells.size() == 1) group.panel.title = group.cells[0].second->value("setting", "");
  }
  return groups;
}

void add(Panel& panel, const std::string& label, Style style, PlotPoint point) {
  if (!(std::abs(point.y) < 1e300)) return;
  auto series = std::find_if(panel.series.begin(), panel.series.end(),
                             [&](const Series& s) { return s.label == label; });
  if (series == panel.series.end()) series = panel.series.insert(series, {label, style});
  series->points.push_back(point);
}

std::string without_term(const Json& claim) {
  return "without " + shorten(claim.at("ablation").at("term").get<std::string>(), 12);
}

void add_sides(Panel& panel, double x, const Json& cell, const Json& claim) {
  add(panel, "left side", Style::first, point_of(x, cell, "lhs"));
  add(panel, "right side", Style::second, point_of(x, cell, "rhs"));
  if (cell.contains("ablation"))
    add(panel, without_term(claim), Style::third, point_of(x, cell["ablation"], "rhs"));
  if (cell.contains("trivial"))
    add(panel, "trivial bound", Style::reference, point_of(x, cell, "trivial"));
}

void add_failure(Panel& panel, double x, const Json& cell, const Json& /*claim*/) {
  const PlotPoint failure = point_of(x, cell, "failure");
  const PlotPoint allowed = point_of(x, cell, "allowed_failure");
  if (failure.y > 0) {
    add(panel, "found", Style::first, failure);
  } else {
    // Zero has no place on a logarithmic axis: show a value that it is known to be under.
    const double limit = failure.hi > 0 ? failure.hi : std::min(allowed.y, 1.0) / 1000;
    add(panel, "none: under this", Style::limit, {x, limit, limit, limit});
  }
  add(panel, "allowed", Style::second, allowed);
}

void add_need(Panel& panel, double x, const Json& cell, const Json& claim) {
  add(panel, "needed", Style::first, point_of(x, cell, "needed_constant"));
  add(panel, "fitted", Style::second, point_of(x, claim.at("fit"), "value"));
  if (cell.contains("ablation")) {
    add(panel, without_term(claim), Style::third, point_of(x, cell["ablation"], "needed_constant"));
  }
}

using AddCell = void (*)(Panel&, double, const Json&, const Json&);

void add_figures(std::vector<Figure>& figures, const Json& claim, const Figure& blank,
                 AddCell add_cell) {
  std::vector<Panel> panels;
  for (Group& group : group_cells(claim)) {
    std::vector<const Json*> shown;
    for (const auto& [x, cell] : group.cells) {
      add_cell(group.panel, x, *cell, claim);
      shown.push_back(cell);
    }
    group.panel.interest = interest_of(shown);
    if (!group.panel.series.empty()) panels.push_back(std::move(group.panel));
  }
  for (Figure& figure : paginate(blank, std::move(panels))) figures.push_back(std::move(figure));
}

/// Each point's stretch reaches halfway to its neighbours, and like stretches are joined.
void shade_stretches(Panel& panel, const Json& points) {
  using Shade = Area::Shade;
  const auto kind = [&](std::size_t i) -> std::pair<std::string, Shade> {
    if (points[i].at("verdict") == "violated") return {"violated", Shade::violated};
    if (points[i]["verdict"] == "assumptions-unmet") return {"excluded", Shade::excluded};
    return {points[i].at("seems_violated") ? "seems violated" : "", Shade::suspect};
  };
  const auto at = [&](std::size_t i) {
    return points[std::min(i, points.size() - 1)].at("at").get<double>();
  };
  double left = at(0);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i + 1 < points.size() && kind(i + 1) == kind(i)) continue;
    const double right = (at(i) + at(i + 1)) / 2;
    if (!kind(i).first.empty()) panel.shade(kind(i).first, kind(i).second, {left, right});
    left = right;
  }
}

/// A tail bound falls by hundreds of powers of ten, which would flatten what matters. Returns
/// whether any point was dropped.
bool keep_near(Panel& panel, const Panel& centre) {
  constexpr double reach = 1e6;
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  for (const Series& series : centre.series) {
    if (series.points[0].y > 0) least = std::min(least, series.points[0].y);
    most = std::max(most, series.points[0].y);
  }
  const auto is_far = [&](const PlotPoint& p) { return p.y < least / reach || p.y > most * reach; };
  bool dwarfed = false;
  for (const Series& series : panel.series) {
    for (const PlotPoint& point : series.points) {
      if (point.y < 0 || most == 0) return false;
      dwarfed = dwarfed || (point.y > 0 && is_far(point));
    }
  }
  if (!dwarfed) return false;
  for (Series& series : panel.series) std::erase_if(series.points, is_far);
  std::erase_if(panel.series, [](const Series& series) { return series.points.empty(); });
  return true;
}

}  // namespace

PlotPoint point_of(double x, const Json& object, const std::string& key) {
  const double y = get_number(object, key);
  if (!object.contains(key + "_interval")) return {x, y, y, y};
  const Json& ends = object[key + "_interval"];
  constexpr double unbounded = std::numeric_limits<double>::infinity();
  return {x, y, ends.at(0).is_null() ? -unbounded : ends[0].get<double>(),
          ends.at(1).is_null() ? unbounded : ends[1].get<double>()};
}

std::optional<Figure> profile_figure(const Json& profile, const std::string& stem) {
  const auto name = profile.at("parameter").get<std::string>();
  const Json& points = profile.at("points");
  const bool chance = std::any_of(points.begin(), points.end(), [](const Json& point) {
    return !point.value("every_draw", true);
  });
  const AddCell add_point = chance ? add_failure : add_sides;
  Panel panel{"", name, Panel::X::profile};
  Panel centre;
  for (const Json& point : points) {
    if (point.at("verdict") == "assumptions-unmet") continue;
    add_point(panel, point.at("at"), point, {});
    if (point["at"] == profile.at("counterexample")) add_point(centre, point["at"], point, {});
  }
  if (centre.series.empty()) return std::nullopt;
  const bool cut = keep_near(panel, centre);
  const PlotPoint& found = centre.series[0].points[0];
  add(panel, "counterexample", Style::event, {found.x, found.y, found.y, found.y});
  shade_stretches(panel, points);
  panel.title = fmt::format("counterexample at {}={}", name, brief(found.x));
  panel.interest = std::numeric_limits<double>::infinity();
  return Figure{
      stem + "-profile",
      fmt::format("{} along {}, with the other parameters as at the counterexample. The shading "
                  "runs between the points tried, whose tests are brief.{}",
                  chance ? "The bad event's chance, and the chance allowed," : "Both sides", name,
                  cut ? " Values far off the scale are left out." : ""),
      chance ? "chance of the bad event" : "value",
      {panel},
      360};
}

std::vector<Figure> claim_figures(const Json& claim, const std::string& stem) {
  const Json& cells = claim.at("cells");
  const auto any_cell = [&](const char* key, bool value) {
    return std::any_of(cells.begin(), cells.end(),
                       [&](const Json& cell) { return cell.value(key, !value) == value; });
  };
  std::vector<Figure> figures;
  if (claim.contains("fit")) {
    add_figures(
        figures, claim,
        {stem + "-constant",
         "The constant that each cell needs, with its interval, and the one that was fitted.",
         claim["fit"].at("constant")},
        add_need);
  }
  if (any_cell("every_draw", false)) {
    add_figures(figures, claim,
                {stem,
                 "The bad event's chance, with its interval, and the chance that the claim allows. "
                 "An allowance of 1 or more is vacuous.",
                 "chance of the bad event"},
                add_failure);
  } else {
    add_figures(figures, claim,
                {stem,
                 any_cell("every_draw", true)
                     ? "Both sides, on the draw that came closest to breaking the claim."
                     : "Both sides, with their intervals.",
                 "value"},
                add_sides);
  }
  return figures;
}

}  // namespace genbound
