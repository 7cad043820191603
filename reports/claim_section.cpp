#include "reports/claim_section.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "reports/claim_experiment.hpp"
#include "reports/claim_tracking.hpp"
#include "reports/html.hpp"
#include "reports/latex.hpp"
#include "reports/mathml.hpp"
#include "reports/proof_chain.hpp"

namespace genbound {
namespace {

using html::tag;
using html::text;
using Rows = std::vector<std::vector<std::string>>;

std::string statement(const Json& claim) {
  std::string markup = tag("div", to_mathml(claim.at("statement_tree")), "statement");
  std::string definitions;
  for (const Json& let : claim.at("let")) {
    definitions += to_mathml(Json::array({"==", let.at("name"), let.at("tree")}));
  }
  if (!definitions.empty())
    markup += tag("div", tag("div", tag("span", "where", "quiet") + definitions, "definitions"),
                  "scroll");
  return markup;
}

std::string remarks_on(const Json& claim, const Json& claims) {
  std::string markup;
  if (claim.at("failed")) {
    markup += tag("p", fmt::format("This is a failed check: the expected verdict is “{}”.",
                                   text(claim, "expected")));
  }
  std::vector<std::string> remarks;
  if (!claim.at("fault").is_null() && claim.at("verdict") == "violated")
    remarks.push_back("<b>Fault: " + text(claim, "fault") + ".</b>");
  if (!claim.at("note").is_null()) remarks.push_back(text(claim, "note"));
  if (!claim.at("repair").is_null())
    remarks.push_back("The repair is " + link_to(claim["repair"], claims) + ".");
  return remarks.empty() ? markup : markup + tag("p", join(remarks, " "));
}

/// "0.1", or "0.1 to 0.3"; empty if there are no values.
std::string span_of(std::vector<double> values, const char* unit = "") {
  std::erase_if(values, [](double x) { return std::isnan(x); });
  if (values.empty()) return "";
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  const std::string lo = brief(*least) + unit;
  const std::string hi = brief(*most) + unit;
  return lo == hi ? lo : lo + " to " + hi;
}

std::string terms(const Json& claim) {
  std::vector<std::pair<std::string, std::vector<double>>> shares;
  for (const Json& cell : claim.at("cells")) {
    if (!cell.contains("terms") || cell.at("verdict") == "assumptions-unmet") continue;
    shares.resize(cell["terms"].size());
    for (std::size_t t = 0; const auto& term : cell["terms"].items()) {
      shares[t].first = term.key();
      shares[t++].second.push_back(100 * get_number(term.value(), "share"));
    }
  }
  std::vector<std::string> parts;
  parts.reserve(shares.size());
  for (const auto& [name, values] : shares)
    parts.push_back(to_mathml(name) + " " + span_of(values, "%"));
  std::string markup =
      parts.empty() ? "" : "Share of the bound, over the cells: " + join(parts, "; ") + ". ";
  if (claim.contains("ablation"))
    markup += "<b>Ablation.</b> " + text(claim["ablation"], "finding");
  return markup.empty() ? "" : tag("h3", "What carries the bound") + tag("p", markup);
}

std::string assumptions(const Json& claim) {
  Rows rows{{"assumption", "condition", "left side", "right side", "on the cells"}};
  for (std::size_t index = 0; const Json& assumption : claim.at("assume")) {
    std::vector<double> lhs;
    std::vector<double> rhs;
    std::map<std::string, int> statuses;
    for (const Json& cell : claim.at("cells")) {
      for (const Json& checked : cell.at("assumptions")) {
        if (checked.at("index") != index) continue;
        lhs.push_back(get_number(checked, "lhs"));
        rhs.push_back(get_number(checked, "rhs"));
        ++statuses[text(checked, assumption.at("tree").is_null() ? "note" : "status")];
      }
    }
    ++index;
    std::vector<std::string> counts;
    counts.reserve(statuses.size());
    for (const auto& [status, count] : statuses)
      counts.push_back(statuses.size() == 1 ? status : fmt::format("{} {}", count, status));
    rows.push_back(
        {assumption.at("label") == assumption.at("condition") ? "" : text(assumption, "label"),
         assumption["tree"].is_null() ? "" : to_mathml(assumption["tree"]), span_of(lhs),
         span_of(rhs), join(counts, ", ")});
  }
  return rows.size() == 1 ? "" : tag("h3", "Assumptions") + html::table(rows);
}

/// A column of the cell table; one that is empty for every cell is not shown.
struct Column {
  std::string heading;
  std::function<std::string(const Json& cell)> content;
};

std::vector<Column> cell_columns(const Json& claim) {
  const auto field = [](const std::string& key) {
    return [key](const Json& cell) { return cell.contains(key) ? html::estimate(cell, key) : ""; };
  };
  const std::string term =
      claim.contains("ablation") ? claim["ablation"].at("term").get<std::string>() : "";
  return {{"setting",
           [](const Json& cell) {
             return (text(cell, "setting").empty() ? "defaults" : text(cell, "setting")) +
                    tag("small", text(cell, "note"));
           }},
          {"verdict",
           [](const Json& cell) {
             return html::badge(cell) +
                    tag("small", text(cell, "evidence") + (cell.at("tight") ? ", tight" : ""));
           }},
          {"left side", field("lhs")},
          {"right side", field("rhs")},
          {"bad event", field("failure")},
          {"allowed", field("allowed_failure")},
          {"tightness", field("tightness")},
          {"constant needed", field("needed_constant")},
          {html::escape(term) + " share",
           [term](const Json& cell) {
             const bool named = cell.contains("terms") && cell["terms"].contains(term);
             return named ? span_of({100 * get_number(cell["terms"][term], "share")}, "%") : "";
           }},
          {"without " + html::escape(term),
           [](const Json& cell) {
             return cell.contains("ablation") ? html::verdict_words(cell["ablation"]) : "";
           }},
          {"trials", [](const Json& cell) { return text(cell, "trials"); }}};
}

std::string cell_table(const Json& claim) {
  const Json& cells = claim.at("cells");
  if (cells.empty()) return "";
  Rows rows{{"cell"}};
  for (std::size_t c = 1; c <= cells.size(); ++c) rows.push_back({std::to_string(c)});
  for (const Column& column : cell_columns(claim)) {
    if (std::all_of(cells.begin(), cells.end(),
                    [&](const Json& cell) { return column.content(cell).empty(); }))
      continue;
    rows[0].push_back(column.heading);
    for (std::size_t c = 0; c < cells.size(); ++c) rows[c + 1].push_back(column.content(cells[c]));
  }
  const std::string table = html::table(rows, "cells");
  return cells.size() <= 6 ? tag("h3", "Cells") + table
                           : html::folded(fmt::format("All {} cells", cells.size()), table);
}

}  // namespace

std::string claim_heading(const Json& claim) {
  std::vector<std::string> about;
  for (const char* key : {"title", "source"}) {
    if (!text(claim, key).empty()) about.push_back(text(claim, key));
  }
  about.push_back("Evidence: " + text(claim, "evidence") + ".");
  return tag("h2", text(claim, "id") + ' ' + html::badge(claim)) +
         tag("p", join(about, ". "), "quiet") + statement(claim);
}

std::string claim_finding(const Json& claim) {
  return tag("p", text(claim, "finding"), "notice " + html::verdict_class(claim));
}

std::string claim_section(const Json& result, std::size_t position, const std::string& figures) {
  const Json& claims = result.at("claims");
  const Json& claim = claims.at(position);
  const bool alone = claims.size() == 1;
  return fmt::format(
      "<section id=\"{}\">\n{}\n</section>\n", html::slug(claim, position),
      join({alone ? "" : claim_heading(claim), alone ? "" : claim_finding(claim),
            remarks_on(claim, claims), figures, tracking_table(claim), proof_chain(claim, claims),
            terms(claim), claim_experiment(claim, result), assumptions(claim), cell_table(claim),
            html::folded("As LaTeX", tag("pre", html::escape(claim_in_latex(claim)), "copy")),
            tag("h3", "Repeat it"), tag("pre", text(claim, "command"), "copy")},
           "\n"));
}

}  // namespace genbound
