#include <fmt/format.h>

#include "io/files.hpp"
#include "reports/claim_figures.hpp"
#include "reports/claim_map.hpp"
#include "reports/claim_tracking.hpp"
#include "reports/compact_svg.hpp"
#include "reports/content.hpp"
#include "reports/latex.hpp"
#include "tests/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

using Shade = Area::Shade;

Json swept_cell(int n, const std::string& series, const char* verdict, double tightness) {
  return {{"params", {{"n", n}}}, {"axis", "n"},      {"series", series},
          {"verdict", verdict},   {"vacuous", false}, {"tightness", tightness}};
}

const Area::Box& only_box(const Panel& panel, Shade shade) {
  const auto area = std::find_if(panel.areas.begin(), panel.areas.end(),
                                 [&](const Area& each) { return each.shade == shade; });
  REQUIRE((area != panel.areas.end() && area->boxes.size() == 1));
  return area->boxes[0];
}

std::string tile_of(const Panel& panel, Shade shade) {
  const Area::Box& box = only_box(panel, shade);
  return fmt::format("{} at {}, {}", box.text, panel.columns.at(std::lround(box.left + 0.5)),
                     panel.rows.at(std::lround(box.bottom + 0.5)));
}

Json stored_result() {
  return Json::parse(read_text(source_file("tests/fixtures/result-format-1/result.json")));
}

}  // namespace

TEST_CASE("A map puts each cell at its two keys, in the shade of its verdict", "[reports]") {
  Json cells = {swept_cell(100, "d=max(n, 4), t=0.5", "violated", 1.5),
                swept_cell(20, "d=max(n, 4), t=0.5", "holds", 0.996),
                swept_cell(100, "d=max(n, 4), t=1e-1", "assumptions-unmet", 7),
                swept_cell(20, "d=max(n, 4), t=0.1", "holds", 2e-5)};
  cells[3]["vacuous"] = true;
  const auto maps = claim_maps({{"cells", cells}}, "a");
  REQUIRE((maps.size() == 1 && maps[0].panels.size() == 1));
  const Panel& map = maps[0].panels[0];
  CHECK((map.x_label == "n" && maps[0].y_label == "t" && map.title == "d=max(n, 4)"));
  CHECK(map.columns == std::vector<std::string>{"20", "100"});
  CHECK(tile_of(map, Shade::violated) == "1.5 at 100, 0.5");
  CHECK(tile_of(map, Shade::dark) == "0.996 at 20, 0.5");
  CHECK(tile_of(map, Shade::vacuous) == "2e-5 at 20, 0.1");
  CHECK(tile_of(map, Shade::excluded) == " at 100, 0.1");

  // Cells that differ in a third key too are no plane.
  cells[0]["series"] = "d=2, t=0.5";
  CHECK(claim_maps({{"cells", cells}}, "a").empty());
}

TEST_CASE("A map orders formulas by value, and says how vacuous a bound is", "[reports]") {
  Json cells;
  for (const auto& [eta, value] : {std::pair{"1 / n", 0.1}, std::pair{"0.5 / n", 0.05}}) {
    for (const int s : {1, 200000}) {
      cells.push_back(swept_cell(10, fmt::format("eta={}, s={}", eta, s), "holds", 0.3));
      cells.back()["params"]["eta"] = value;
    }
  }
  cells[1].update({{"vacuous", true}, {"bound", 6}, {"trivial", 0.5}});
  const Panel map = claim_maps({{"cells", cells}}, "a").at(0).panels.at(0);
  CHECK(map.columns == std::vector<std::string>{"0.5/n", "1/n"});
  CHECK(tile_of(map, Shade::vacuous) == "×12 at 1/n, 2e5");
}

TEST_CASE("A tracked target is drawn against its measure, beside its bound", "[reports]") {
  Json claim = Json::parse(R"({"track": {"target": "<risk>", "along": "n", "finding": null, "by": [
    {"measure": "<T>", "kendall": 1, "pairs": {"n": {"same": 3, "opposite": 2, "unresolved": 1}}}]}})");
  for (const int n : {1, 2, 3}) {
    Json means{{"target", {{"mean", 10 * n}}}, {"bound", {{"mean", 100 * n}}}};
    means["by"].push_back({{"mean", -n}});
    claim["cells"].push_back(swept_cell(n, "", n == 2 ? "assumptions-unmet" : "holds", 0));
    claim["cells"].back()["tracked"].push_back(means);
  }
  const Panel cloud = tracking_figures(claim, "a").at(0).panels.at(0);
  REQUIRE((cloud.series.size() == 2 && cloud.series[0].points.size() == 2));
  CHECK((cloud.series[0].points[1].x == -3 && cloud.series[0].points[1].y == 30));
  CHECK(cloud.series[1].points.at(1).y == 300);
  CHECK_HAS(tracking_table(claim), "3 / 2 / 1");
  CHECK_FALSE((has(tracking_table(claim), "<T>") || has(tracking_table(claim), "<risk>")));

  // A slope's one cell has a point for each size.
  Json& series = claim["cells"][0];
  series["tracked"].push_back(claim["cells"][2]["tracked"][0]);
  series["slope_over"] = Json::parse(R"([{"n": 4}, {"n": 16}])");
  claim["cells"] = Json::array({Json(series)});
  const Panel course = tracking_figures(claim, "a").at(0).panels.at(0);
  CHECK((course.series.at(1).points.at(1).x == 16 && course.series[1].points[1].y == -3));
}

TEST_CASE("A profile is shaded where the claim fails", "[reports]") {
  Json profile{{"parameter", "x"}, {"counterexample", 6}};
  for (const int x : {2, 4, 6, 8, 10}) {
    const char* verdict = x == 10 ? "assumptions-unmet" : x > 5 ? "violated" : "holds";
    profile["points"].push_back(
        {{"at", x}, {"verdict", verdict}, {"seems_violated", x > 5}, {"lhs", x}, {"rhs", 5}});
  }
  const Panel panel = profile_figure(profile, "a").value().panels.at(0);
  const Area::Box& violated = only_box(panel, Shade::violated);
  CHECK((violated.left == 5 && violated.right == 9));
  CHECK(only_box(panel, Shade::excluded).right == 10);
  CHECK((panel.series.at(0).points.size() == 4 && panel.series.back().points.at(0).x == 6));
}

TEST_CASE("LaTeX keeps the grouping, and a user's text as text", "[reports]") {
  const auto set = [](const char* tree) { return to_latex(Json::parse(tree)); };
  CHECK(set(R"(["<=", ["E", "gap_noi"], ["/", "eta", ["sqrt", "v_t"]]])") ==
        R"(\mathbb{E}\left[ \mathrm{gap\_noi} \right] \le \frac{\eta}{\sqrt{v_{t}}})");
  CHECK(set(R"(["-", "a", ["+", "b", 2e-9]])") == R"(a - \left( b + 2 \times 10^{-9} \right))");
  CHECK(set(R"(["^", "c_star", 2])") == R"({c^{\ast}}^{2})");
  CHECK(set(R"(["text", "}\\input{x}%"])") == R"(\text{\}\textbackslash{}input\{x\}\%})");
}

TEST_CASE("A compact drawing keeps its marks and its text", "[reports]") {
  CHECK(
      compact_svg("<g id=\"gnuplot_canvas\">\n<g fill=\"none\">\n</g>\n<g stroke-width=\"1.00\">\n"
                  "\t<text>a,  stroke-width=\"1.00\"</text>\n</g></g>") ==
      R"(<g font-family="sans-serif" font-size="13.00" id="gnuplot_canvas">)"
      R"(<g><text>a,  stroke-width="1.00"</text></g></g>)");
}

TEST_CASE("IDs without a dot share one table, under a picture", "[reports]") {
  Json result = stored_result();
  for (int number = 0; Json & claim : result["claims"])
    claim.update({{"id", fmt::format("claim{}", number++)}, {"proof", Json::array()}});
  const ReportContent content = claims_report(result);
  const std::string page =
      content.page(std::vector<std::string>(content.figures.size(), "<figure></figure>"));
  CHECK(page.find("<table class=\"verdicts\"") == page.rfind("<table class=\"verdicts\""));
  CHECK(page.find("<use href=\"#figure-") < page.find("<table class=\"verdicts\""));

  result["abridged"] = true;
  CHECK(claims_report(result).figures.size() < content.figures.size());
}
