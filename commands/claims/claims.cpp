#include "commands/claims/claims.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "check/claims/catalogue.hpp"
#include "check/verdict/result_json.hpp"

namespace genbound::commands {
namespace {

std::string model_lines(const std::string& text) {
  std::string lines = "model\n";
  for (const std::string& line : split(text.substr(0, text.find_last_not_of(" \t\r\n") + 1), '\n'))
    lines += "    " + one_line(replace_all(line, "\t", "    ")) + '\n';
  return lines + '\n';
}

std::string in_full(const Claim& claim) {
  const Json json = to_json(claim);
  std::vector<std::vector<std::string>> rows{{"statement", to_text(claim.statement)}};
  if (!claim.model) rows.insert(rows.begin(), {"simulator", claim.simulator->name});
  for (const Json& let : json["let"]) {
    rows.push_back({"  where", fmt::format("{} = {}", let["name"].get<std::string>(),
                                           let["definition"].get<std::string>())});
  }
  for (const auto& [condition, label] : claim.assumptions)
    rows.push_back({"assuming", condition ? to_text(condition) : label});
  for (const char* key : {"source", "fault", "repair"}) {
    if (!json[key].is_null()) rows.push_back({key, json[key]});
  }
  return (claim.model ? model_lines(claim.model->text) : "") + aligned(rows) + wrapped(claim.note);
}

}  // namespace

Options ClaimsRequest::options() {
  return {ids_option(ids), claims.option()};
}

ClaimsResult execute(const ClaimsRequest& request, const Context& context) {
  std::vector<Claim> claims =
      select_claims(request.claims.load(request.ids, context.lent), request.ids);
  Json all = Json::array();
  std::vector<std::vector<std::string>> rows{{"claim", "expected", "title"}};
  for (const Claim& claim : claims) {
    all.push_back(to_json(claim));
    rows.push_back({claim.id, std::string(name_of(claim.expected)),
                    claim.title.empty() ? to_text(claim.statement) : claim.title});
  }
  const std::string text = aligned(rows) + (claims.size() == 1 ? '\n' + in_full(claims[0]) : "");
  return {answered({Json{{"claims", all}}, text}, context), std::move(claims)};
}

Command claims_command() {
  return taking(ClaimsRequest(),
                {.name = "claims",
                 .summary = "List the claims, or show one in full",
                 .examples = {"genbound claims online", "genbound claims sgd.theorem-4.4"}});
}

}  // namespace genbound::commands
