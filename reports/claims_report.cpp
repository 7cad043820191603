#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "reports/claim_figures.hpp"
#include "reports/claim_map.hpp"
#include "reports/claim_section.hpp"
#include "reports/claim_tracking.hpp"
#include "reports/claims_overview.hpp"
#include "reports/content.hpp"
#include "reports/html.hpp"
#include "reports/proof_chain.hpp"
#include "reports/tables.hpp"

namespace genbound {
namespace {

using html::tag;
using html::text;

/// A figure, and where it goes on the page.
struct PlacedFigure {
  Figure figure;
  std::size_t claim;
  /// It follows a map of the same cells, or their tracking.
  bool folded = false;
};

/// A run of the whole catalogue draws what a reader looks at first: the theorems, and what breaks.
std::vector<PlacedFigure> figures_of_claim(const Json& result, std::size_t place) {
  const Json& claims = result["claims"];
  const Json& claim = claims[place];
  const std::string stem = html::slug(claim, place);
  if (result.contains("profile") && !result["profile"].is_null()) {
    if (auto figure = profile_figure(result["profile"], stem)) return {{std::move(*figure), place}};
  }
  const bool abridged = result.value("abridged", false) && !claim.at("failed");
  const bool minor = abridged && !is_theorem_or_repair(claim, claims);
  if (minor && claim.at("verdict") != "violated") return {};
  std::vector<PlacedFigure> placed;
  for (Figure& map : claim_maps(claim, stem)) placed.push_back({std::move(map), place});
  for (Figure& figure : tracking_figures(claim, stem)) placed.push_back({std::move(figure), place});
  const bool drawn = !placed.empty();
  if (!(abridged && drawn)) {
    for (Figure& figure : claim_figures(claim, stem))
      placed.push_back({std::move(figure), place, drawn});
  }
  if (minor && placed.size() > 1) placed.erase(placed.begin() + 1, placed.end());
  return placed;
}

std::string how_to_read(const Json& result) {
  return tag(
      "p",
      fmt::format("<b>“Holds” is not a proof:</b> it speaks only of the settings tested. <b>A "
                  "vacuous bound is not confirmed:</b> "
                  "it is no better than a trivial one, so the test says nothing for it. The exact "
                  "and finite-sample verdicts are "
                  "all right with probability at least {}; asymptotic and sampled ones have no "
                  "such guarantee.",
                  exact_text(std::round(1e12 * (1 - get_number(result, "alpha"))) / 1e12)),
      "quiet");
}

std::string search_summary(const Json& result) {
  std::string markup =
      tag("p", text(result, "finding"), result.at("found") ? "notice violated" : "notice");
  if (!result.at("replay").is_null()) markup += tag("pre", text(result, "replay"), "copy");
  if (result.contains("non_vacuous")) {
    markup += tag("p", text(result["non_vacuous"], "finding"));
    if (result["non_vacuous"].contains("replay"))
      markup += tag("pre", text(result["non_vacuous"], "replay"), "copy");
  }
  return markup;
}

/// The most telling panel of the leading claims. If that is all of a lone claim's figure, the
/// figure moves here from `markup`.
std::string opening_picture(const Json& claims, const std::vector<PlacedFigure>& placed,
                            std::vector<std::string>& markup) {
  const std::vector<std::size_t> leading = leading_claims(claims);
  std::optional<std::pair<std::size_t, std::size_t>> best;
  std::pair<bool, double> most{false, -1};
  for (std::size_t f = 0; f < placed.size(); ++f) {
    const bool drawn = markup[f].starts_with("<figure") && !placed[f].folded;
    if (!drawn || std::count(leading.begin(), leading.end(), placed[f].claim) == 0) continue;
    for (std::size_t p = 0; p < placed[f].figure.panels.size(); ++p) {
      const std::pair<bool, double> merit{claims[placed[f].claim].at("failed").get<bool>(),
                                          placed[f].figure.panels[p].interest};
      if (merit <= most) continue;
      most = merit;
      best = {f, p};
    }
  }
  if (!best) return "";
  const PlacedFigure& chosen = placed[best->first];
  if (claims.size() == 1 && chosen.figure.panels.size() == 1)
    return std::exchange(markup[best->first], {});
  const std::string owner =
      claims.size() == 1 ? "" : link_to(claims[chosen.claim].at("id"), claims) + ". ";
  return tag("figure", tag("div", html::window_on(chosen.figure, best->second), "panels") +
                           tag("figcaption", owner + html::escape(chosen.figure.caption)));
}

std::string figures_in_section(std::size_t claim, const std::vector<PlacedFigure>& placed,
                               const std::vector<std::string>& markup) {
  std::string open;
  std::string folded;
  for (std::size_t f = 0; f < placed.size(); ++f) {
    if (placed[f].claim == claim) (placed[f].folded ? folded : open) += markup[f];
  }
  return folded.empty() ? open : open + html::folded("Both sides, as curves", folded);
}

std::string claims_page(const Json& result, const std::vector<PlacedFigure>& placed,
                        std::vector<std::string> markup) {
  const Json& claims = result.at("claims");
  const bool search = result.at("kind") == "falsify";
  const bool many = claims.size() > 1;
  std::string body;
  if (result.value("calibration", "") == "failed") {
    body +=
        tag("p", "<b>A planted control got the wrong verdict. Trust no verdict of this run.</b>",
            "notice violated");
  }
  if (!claims.empty()) body += many ? verdict_tally(claims) : claim_heading(claims[0]);
  const std::string findings = search ? search_summary(result)
                               : many ? leading_findings(claims)
                                      : claim_finding(claims.at(0));
  body += tag("div", opening_picture(claims, placed, markup) + tag("div", findings), "lead");
  body += how_to_read(result);
  if (many) body += verdict_tables(claims) + html::about_run(result);
  if (result.value("abridged", false)) {
    body += tag("p",
                "Only the theorems and the violated claims are drawn below. With "
                "<code>--all</code>, or with its own command, a claim gets all its figures.",
                "quiet");
  }
  for (std::size_t c = 0; c < claims.size(); ++c)
    body += claim_section(result, c, figures_in_section(c, placed, markup));
  if (!many) body += html::about_run(result);
  return html::page(search ? "Search for a counterexample to " + text(result, "id") : "Verdicts",
                    body);
}

}  // namespace

ReportContent claims_report(const Json& result) {
  const Json& claims = result.at("claims");
  ReportContent content{{{"claims.csv", claims_csv(claims)}, {"cells.csv", cells_csv(claims)}}};
  std::vector<PlacedFigure> placed;
  for (std::size_t c = 0; c < claims.size(); ++c) {
    for (PlacedFigure& each : figures_of_claim(result, c)) {
      content.figures.push_back(each.figure);
      placed.push_back(std::move(each));
    }
  }
  content.page = [&result, placed = std::move(placed)](const std::vector<std::string>& figures) {
    return claims_page(result, placed, figures);
  };
  return content;
}

}  // namespace genbound
