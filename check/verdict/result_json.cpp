#include "check/verdict/result_json.hpp"

#include "base/text.hpp"
#include "check/verdict/experiment_json.hpp"
#include "check/verdict/sentence.hpp"
#include "check/verdict/tracking.hpp"

namespace genbound {
namespace {

/// A number, a name as a string, ["text", choice], or [operator, operands…].
Json tree(const Expr& expr) {
  if (expr->op == Op::number) return json_number(expr->value);
  if (expr->op == Op::name) return expr->text;
  if (expr->op == Op::text) return Json::array({"text", expr->text});
  Json node = Json::array({info(expr->op).symbol});
  for (const Expr& arg : expr->args) node.push_back(tree(arg));
  return node;
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

void put_estimate(Json& object, const std::string& key, const Estimate& estimate,
                  const std::string& reason) {
  put_number(object, key, estimate.value, reason);
  object[key + "_interval"] = {json_number(estimate.interval.lo),
                               json_number(estimate.interval.hi)};
}

void put_tightness(Json& object, const Estimate& tightness) {
  put_estimate(object, "tightness", tightness,
               tightness.interval.bounded()
                   ? "no failure was seen, so only an upper limit is known"
                   : "it needs a smaller side of at least 0, and a positive, finite larger side");
}

Json finding_json(const Finding& finding) {
  const std::string reason = finding.note.empty() ? "not estimated" : finding.note;
  Json json{{"verdict", name_of(finding.verdict)}, {"evidence", name_of(finding.evidence)}};
  put_estimate(json, "lhs", finding.lhs, reason);
  put_estimate(json, "rhs", finding.rhs, reason);
  put_estimate(json, "margin", finding.margin, reason);
  if (finding.failure) {
    put_estimate(json, "failure", *finding.failure, reason);
    put_number(json, "allowed_failure", finding.allowed_failure, reason);
    json["every_draw"] = finding.of_every_draw;
    if (finding.tilted) json["tilted"] = true;
  }
  put_tightness(json, finding.tightness);
  if (finding.needed_constant)
    put_estimate(json, "needed_constant", *finding.needed_constant, reason);
  json["tight"] = finding.tight;
  json["trials"] = finding.trials;
  json["alpha_spent"] = finding.alpha_spent;
  json["note"] = text_or_null(finding.note);
  json["error"] = finding.error;
  return json;
}

Json assumption_json(const AssumptionResult& result, const Claim& claim) {
  const Finding& finding = result.finding;
  const char* status = result.unchecked                       ? "unchecked"
                       : finding.verdict == Verdict::holds    ? "met"
                       : finding.verdict == Verdict::violated ? "unmet"
                                                              : "undecided";
  Json json{{"index", result.index},
            {"label", claim.assumptions[result.index].label},
            {"status", status},
            {"evidence", name_of(finding.evidence)},
            {"trials", finding.trials}};
  if (!std::isnan(finding.lhs.value)) {
    put_estimate(json, "lhs", finding.lhs, "");
    put_estimate(json, "rhs", finding.rhs, "undefined");
  }
  if (!finding.note.empty()) json["note"] = finding.note;
  return json;
}

Json terms_json(const CellResult& cell, const Claim& claim) {
  double total = 0;
  for (const double term : cell.terms) total += term;
  Json terms = Json::object();
  for (std::size_t t = 0; t < cell.terms.size(); ++t) {
    put_number(terms[claim.terms[t]], "mean", cell.terms[t], "undefined on some trials");
    put_number(terms[claim.terms[t]], "share", cell.terms[t] / total,
               "the terms have no finite sum");
  }
  return terms;
}

Json fit_json(const FitResult& fit, const Claim& claim) {
  const std::string reason = "no fitting cell meets the assumptions";
  Json json{{"constant", claim.fit->constant}};
  put_number(json, "value", fit.constant, reason);
  if (!claim.ablate.empty()) put_number(json, "ablated_value", fit.ablated_constant, reason);
  json["cells"] = Json::array();
  for (const CellResult& cell : fit.cells) {
    Json entry{{"params", to_json(cell.parameters, cell.spelled_out)}};
    const bool used = cell.finding.verdict != Verdict::assumptions_unmet;
    put_number(entry, "needed_constant",
               used ? cell.finding.needed_constant.value_or(Estimate{}).value : undefined,
               cell.finding.note);
    json["cells"].push_back(entry);
  }
  return json;
}

Json tracked_json(const std::vector<Estimate>& values, const Track& track) {
  const auto mean = [&](std::size_t place) {
    Json json;
    put_estimate(json, "mean", values.at(place), "undefined at this setting");
    return json;
  };
  Json json{{"target", mean(0)}};
  for (std::size_t m = 1; m <= track.measures.size(); ++m) json["by"].push_back(mean(m));
  if (track.bound) json["bound"] = mean(values.size() - 1);
  return json;
}

Json track_json(const ClaimResult& result, const Track& track) {
  Json json{{"target", to_text(track.target)},
            {"bound", track.bound ? Json(to_text(track.bound)) : Json()},
            {"along", result.claim.along},
            {"finding", text_or_null(describe_tracking(result))}};
  for (const Tracking& tracking : tracking_of(result)) {
    Json measure{{"measure", tracking.measure}, {"settings", tracking.settings}};
    put_number(measure, "kendall", tracking.kendall, "it needs values that differ, on both sides");
    measure["pairs"] = Json::object();
    for (const auto& [key, pairs] : tracking.pairs) {
      measure["pairs"][key] = {
          {"same", pairs.same}, {"opposite", pairs.opposite}, {"unresolved", pairs.unresolved}};
    }
    json["by"].push_back(measure);
  }
  return json;
}

}  // namespace

Json to_json(const Claim& claim) {
  Json json{{"id", claim.id},
            {"title", text_or_null(claim.title)},
            {"simulator", claim.simulator->name},
            {"statement", to_text(claim.statement)},
            {"statement_tree", tree(claim.statement)},
            {"expected", name_of(claim.expected)},
            {"source", text_or_null(claim.source)},
            {"fault", text_or_null(claim.fault)},
            {"note", text_or_null(claim.note)},
            {"repair", text_or_null(claim.repair)},
            {"proof", claim.proof},
            {"assume", Json::array()},
            {"let", Json::array()}};
  std::vector<Expr> used = claim.tracked();
  used.insert(used.begin(), claim.statement);
  if (claim.model) {
    json["model"] = claim.model->text;
    for (const ParameterSpec& spec : claim.simulator->parameters)
      used.push_back(make({.op = Op::name, .text = spec.name}));
  }
  for (const auto& [condition, label] : claim.assumptions) {
    used.push_back(condition);
    json["assume"].push_back({{"label", label},
                              {"condition", condition ? Json(to_text(condition)) : Json()},
                              {"tree", condition ? tree(condition) : Json()}});
  }
  for (const std::string& name : claim.definitions_in(used)) {
    const Expr& definition = claim.let.at(name);
    json["let"].push_back(
        {{"name", name}, {"definition", to_text(definition)}, {"tree", tree(definition)}});
  }
  return json;
}

Json to_json(const Parameters& parameters, const Parameters& spelled_out) {
  Json json = to_json(parameters);
  for (const auto& [name, list] : spelled_out) json[name] = Json::parse(to_text(list));
  return json;
}

Json to_json(const CellResult& cell, const Claim& claim) {
  Json json{{"params", to_json(cell.parameters, cell.spelled_out)},
            {"setting", describe_setting(cell)}};
  json.update(finding_json(cell.finding));
  json["vacuous"] = cell.vacuous;
  if (!cell.rests_on.empty()) json["rests_on"] = cell.rests_on;
  if (!std::isnan(cell.trivial)) {
    put_number(json, "bound", cell.bound, "undefined on some trials");
    put_number(json, "trivial", cell.trivial, "");
  }
  if (cell.plan.settings.size() > 1) {
    for (const Parameters& setting : cell.plan.settings)
      json["slope_over"].push_back(to_json(setting));
    json["series"] = cell.plan.series;
  } else if (!cell.plan.axis.empty()) {
    json["axis"] = cell.plan.axis;
    json["series"] = cell.plan.series;
    const Axis* swept = find_named(cell.plan.block.axes, cell.plan.axis);
    if (swept != nullptr && !names_in(swept->values.at(0)).empty())
      json["axis_expression"] = to_text(swept->values[0]);
  }
  json["assumptions"] = Json::array();
  for (const auto& assumption : cell.assumptions)
    json["assumptions"].push_back(assumption_json(assumption, claim));
  if (!cell.terms.empty()) json["terms"] = terms_json(cell, claim);
  if (cell.ablated) json["ablation"] = finding_json(*cell.ablated);
  if (claim.track) {
    for (const auto& values : cell.tracked)
      json["tracked"].push_back(tracked_json(values, *claim.track));
  }
  return json;
}

Json to_json(const ClaimResult& result) {
  const Claim& claim = result.claim;
  Json json{{"id", claim.id},
            {"verdict", name_of(result.verdict())},
            {"expected", name_of(claim.expected)},
            {"failed", result.is_surprise()},
            {"evidence", name_of(result.evidence())},
            {"vacuous", result.vacuous()}};
  put_tightness(json, result.tightness());
  json["finding"] = describe(result);
  json.update(to_json(claim));
  json["experiment"] = experiment_json(result);
  if (const std::string ablation = describe_ablation(result); !ablation.empty()) {
    json["ablation"] = {{"term", claim.ablate},
                        {"verdict", name_of(result.ablated_verdict())},
                        {"finding", ablation}};
  }
  if (result.fit) json["fit"] = fit_json(*result.fit, claim);
  if (claim.track) json["track"] = track_json(result, *claim.track);
  json["left_out"] = result.notes;
  json["cells"] = Json::array();
  for (const CellResult& cell : result.cells) json["cells"].push_back(to_json(cell, claim));
  return json;
}

Json to_json(const std::optional<Profile>& profile) {
  if (!profile) return nullptr;
  Json json{{"parameter", profile->parameter},
            {"counterexample", json_number(profile->counterexample)}};
  for (const Profile::Point& point : profile->points) {
    json["points"].push_back(
        {{"at", json_number(point.at)}, {"seems_violated", point.seems_violated()}});
    json["points"].back().update(finding_json(point.cell.finding));
  }
  return json;
}

}  // namespace genbound
