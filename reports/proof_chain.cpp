#include "reports/proof_chain.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "reports/html.hpp"

namespace genbound {
namespace {

using html::tag;

const Json* find_claim(const Json& id, const Json& claims) {
  const auto found = std::find_if(claims.begin(), claims.end(),
                                  [&](const Json& claim) { return claim.at("id") == id; });
  return found == claims.end() ? nullptr : &*found;
}

std::string anchor_of(const Json& claim, const Json& claims) {
  return html::slug(claim, static_cast<std::size_t>(&claim - &claims.at(0)));
}

std::string short_name(const Json& id) {
  const auto name = id.get<std::string>();
  return html::escape(name.substr(name.find('.') + 1));
}

bool repair_holds(const Json& claim, const Json& claims) {
  const Json* repair = find_claim(claim.at("repair"), claims);
  return repair != nullptr && repair->at("verdict") == "holds";
}

std::string step(const Json& id, const Json& claims) {
  const Json* claim = find_claim(id, claims);
  if (claim == nullptr)
    return tag("li", tag("span", short_name(id) + tag("small", "not in this run"), "step absent"));
  std::string words = html::verdict_words(*claim);
  if (claim->at("verdict") == "violated") {
    if (!claim->at("fault").is_null()) words += ": " + html::text(*claim, "fault");
    if (repair_holds(*claim, claims)) words += "<br>its repair holds";
  }
  return tag("li", fmt::format(R"(<a href="#{}" class="{}">{}{}</a>)", anchor_of(*claim, claims),
                               html::verdict_class(*claim), tag("b", short_name(id)),
                               tag("small", words)));
}

std::string conclusion(const Json& theorem, const Json& claims) {
  if (theorem.at("verdict") == "violated") {
    return repair_holds(theorem, claims)
               ? "The conclusion fails as printed; its corrected form holds on the cells tested."
               : "The conclusion fails as printed.";
  }
  if (theorem["verdict"] != "holds") return "The conclusion itself was not decided.";
  return theorem.at("vacuous")
             ? "The conclusion is not contradicted, but it is vacuous on the cells tested."
             : "The conclusion survives on the cells tested.";
}

}  // namespace

std::string link_to(const Json& id, const Json& claims) {
  const Json* claim = find_claim(id, claims);
  const std::string name = html::escape(id.get<std::string>());
  return claim == nullptr ? name
                          : fmt::format(R"(<a href="#{}">{}</a>)", anchor_of(*claim, claims), name);
}

std::string proof_chain(const Json& theorem, const Json& claims) {
  if (theorem.at("proof").empty()) return "";
  std::string steps;
  std::vector<std::string> broken;
  std::size_t absent = 0;
  for (const Json& id : theorem["proof"]) {
    steps += step(id, claims);
    const Json* claim = find_claim(id, claims);
    absent += claim == nullptr ? 1 : 0;
    if (claim != nullptr && claim->at("verdict") == "violated") broken.push_back(short_name(id));
  }
  if (absent == theorem["proof"].size()) return "";
  const std::string breaks =
      broken.empty() ? "No step that was tested is violated."
                     : fmt::format("As printed, the proof breaks at {}.", join(broken, ", "));
  return tag("h3", "The proof, step by step") +
         tag("ol", steps + step(theorem.at("id"), claims), "chain") +
         tag("p", breaks + ' ' + conclusion(theorem, claims));
}

}  // namespace genbound
