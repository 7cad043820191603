#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "reports/claim_figures.hpp"
#include "reports/claim_section.hpp"
#include "reports/content.hpp"
#include "reports/html.hpp"
#include "reports/proof_chain.hpp"
#include "reports/tables.hpp"

namespace genbound {
namespace {

using html::tag;
using html::text;
using Rows = std::vector<std::vector<std::string>>;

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
      "notice");
}

std::string tally(const Json& claims) {
  std::map<std::string, std::pair<int, std::string>> counts;
  for (const Json& claim : claims) {
    auto& [count, badge] = counts[html::verdict_words(claim)];
    ++count;
    badge = html::badge(claim);
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [words, entry] : counts)
    parts.push_back(fmt::format("{}&nbsp;{}", entry.first, entry.second));
  return tag("p", fmt::format("{}: {}", counted(claims.size(), "claim"), join(parts, ", ")));
}

/// Theorems, which are the claims with a proof, come first, each with its repair.
std::string group_of(const Json& claim, const Json& claims) {
  const bool main = std::any_of(claims.begin(), claims.end(), [&](const Json& other) {
    return !other.at("proof").empty() &&
           (other.at("id") == claim.at("id") || other.at("repair") == claim.at("id"));
  });
  const auto id = claim.at("id").get<std::string>();
  return main ? "" : id.substr(0, std::max<std::size_t>(id.find('.'), 1));
}

std::string verdict_tables(const Json& claims) {
  std::vector<std::pair<std::string, Rows>> groups{{"", {}}};
  for (const Json& claim : claims) {
    const std::string name = group_of(claim, claims);
    auto group =
        std::find_if(groups.begin(), groups.end(), [&](const auto& g) { return g.first == name; });
    if (group == groups.end()) group = groups.insert(group, {name, {}});
    if (group->second.empty()) group->second.push_back({"claim", "verdict", "what was found"});
    const std::string unexpected =
        claim.at("failed") ? tag("small", "<b>expected: " + text(claim, "expected") + "</b>") : "";
    const std::string caveat = name.empty() ? tag("small", text(claim, "note")) : "";
    group->second.push_back(
        {tag("span", link_to(claim["id"], claims), name.empty() ? "number" : "") +
             tag("small", text(claim, "title")),
         html::badge(claim) + tag("small", text(claim, "evidence")) + unexpected,
         text(claim, "finding") + caveat});
  }
  std::string markup;
  for (const auto& [name, rows] : groups) {
    if (rows.empty()) continue;
    markup += tag("h2", name.empty() ? "The theorems" : "Family: " + html::escape(name)) +
              html::table(rows, "verdicts");
  }
  return markup;
}

std::string search_summary(const Json& result) {
  std::string markup =
      tag("p", text(result, "finding"), result.at("found") ? "notice violated" : "notice");
  if (!result.at("replay").is_null()) markup += tag("pre", text(result, "replay"));
  if (result.contains("non_vacuous")) {
    markup += tag("p", text(result["non_vacuous"], "finding"));
    if (result["non_vacuous"].contains("replay"))
      markup += tag("pre", text(result["non_vacuous"], "replay"));
  }
  return markup;
}

std::string claims_page(const Json& result, const std::vector<std::string>& figures) {
  const Json& claims = result.at("claims");
  const bool search = result.at("kind") == "falsify";
  std::string body;
  if (result.value("calibration", "") == "failed") {
    body +=
        tag("p", "<b>A planted control got the wrong verdict. Trust no verdict of this run.</b>",
            "notice violated");
  }
  body += search ? search_summary(result) + how_to_read(result)
                 : tally(claims) + how_to_read(result) + verdict_tables(claims);
  body += html::about_run(result);
  for (std::size_t c = 0; c < claims.size(); ++c) body += claim_section(claims, c, figures[c]);
  return html::page(search ? "Search for a counterexample to " + text(result, "id") : "Verdicts",
                    body);
}

}  // namespace

ReportContent claims_report(const Json& result) {
  const Json& claims = result.at("claims");
  ReportContent content{{{"claims.csv", claims_csv(claims)}, {"cells.csv", cells_csv(claims)}}};
  std::vector<std::size_t> owners;
  for (std::size_t c = 0; c < claims.size(); ++c) {
    for (Figure& figure : claim_figures(claims[c], html::slug(claims[c], c)))
      content.figures.push_back(std::move(figure));
    owners.resize(content.figures.size(), c);
  }
  content.page = [&result, owners](const std::vector<std::string>& figures) {
    std::vector<std::string> by_claim(result["claims"].size());
    for (std::size_t f = 0; f < figures.size(); ++f) by_claim[owners[f]] += figures[f];
    return claims_page(result, by_claim);
  };
  return content;
}

}  // namespace genbound
