#include "check/verdict/experiment_json.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace genbound {
namespace {

/// Whether genbound chose the value. For a model it also fills the gaps of a grid, with values
/// that stand in no file.
bool is_default_at(const CellResult& cell, const Claim& claim, const std::string& name) {
  const Axis* axis = find_named(cell.plan.block.axes, name);
  return axis == nullptr || (claim.model && !axis->values.at(0)->place.source);
}

/// The remark after `name = …` in a model, if there is one.
std::string remark_on(const std::string& name, const ClaimModel& model) {
  for (const std::string& line : genbound::split(model.text, '\n')) {
    const auto remark = line.find('#');
    if (remark != std::string::npos && trim(line.substr(0, line.find('='))) == name)
      return std::string(trim(std::string_view(line).substr(remark + 1)));
  }
  return "";
}

Json parameters_json(const ClaimResult& result) {
  const Claim& claim = result.claim;
  Json all = Json::object();
  for (const CellResult& cell : result.cells) {
    const Json values = to_json(cell.parameters);
    for (const Setting& setting : cell.parameters) {
      const ParameterSpec* spec = claim.parameter(setting.name);
      Json& entry = all[setting.name];
      if (entry.is_null()) {
        entry = {{"meaning", claim.model       ? remark_on(setting.name, *claim.model)
                             : spec != nullptr ? spec->meaning
                                               : "a name of the claim, which its grid sets"},
                 {"from_table", spec != nullptr && spec->from_table},
                 {"defaults", Json::array()}};
      }
      Json& defaults = entry["defaults"];
      if (is_default_at(cell, claim, setting.name) &&
          std::count(defaults.begin(), defaults.end(), values[setting.name]) == 0)
        defaults.push_back(values[setting.name]);
    }
  }
  return all;
}

std::set<std::string> names_used_by(const Claim& claim) {
  std::vector<Expr> used = claim.tracked();
  used.insert(used.end(), {claim.statement, claim.trivial});
  for (const Assumption& assumption : claim.assumptions) used.push_back(assumption.condition);
  for (const std::string& name : claim.definitions_in(used)) used.push_back(claim.let.at(name));
  std::set<std::string> names;
  for (const Expr& expr : used) {
    for (const std::string& name : expr ? names_in(expr) : std::vector<std::string>()) {
      if (!claim.has_key(name)) names.insert(name);
    }
  }
  return names;
}

Json other_names_json(const Claim& claim) {
  const std::set<std::string> used = names_used_by(claim);
  Json all = Json::object();
  const auto add = [&](const std::string& name, const char* kind, const std::string& meaning) {
    if (used.contains(name)) all[name] = {{"kind", kind}, {"meaning", meaning}};
  };
  if (claim.model) {
    for (const std::string& name : claim.model->variables)
      add(name, "variable", remark_on(name, *claim.model));
  } else {
    // The names and their meanings are the same at every setting.
    const auto simulation = claim.simulator->create(claim.simulator->complete({}), nullptr);
    for (const auto& each : simulation->quantities()) add(each.name, "quantity", each.meaning);
    for (const auto& each : simulation->ratios()) add(each.name, "ratio", each.meaning);
    for (const auto& each : simulation->constants()) add(each.name, "constant", each.meaning);
  }
  if (claim.fit) add(claim.fit->constant, "fitted", "a constant that the claim leaves open");
  return all;
}

}  // namespace

Json experiment_json(const ClaimResult& result) {
  const Claim& claim = result.claim;
  return {{"summary", claim.simulator->summary},
          {"parameters", parameters_json(result)},
          {"names", other_names_json(claim)},
          {"trivial", claim.trivial ? Json(to_text(claim.trivial)) : Json()}};
}

}  // namespace genbound
