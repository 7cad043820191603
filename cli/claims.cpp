#include <fmt/format.h>

#include "base/text.hpp"
#include "check/claims/catalogue.hpp"
#include "check/verdict/result_json.hpp"
#include "cli/inputs.hpp"
#include "cli/run.hpp"

namespace genbound::cli {
namespace {

std::string in_full(const Claim& claim) {
  const Json json = to_json(claim);
  std::vector<std::vector<std::string>> rows{{"simulator", claim.simulator->name},
                                             {"statement", to_text(claim.statement)}};
  for (const Json& let : json["let"]) {
    rows.push_back({"  where", fmt::format("{} = {}", let["name"].get<std::string>(),
                                           let["definition"].get<std::string>())});
  }
  for (const auto& [condition, label] : claim.assumptions)
    rows.push_back({"assuming", condition ? to_text(condition) : label});
  for (const char* key : {"source", "fault", "repair"}) {
    if (!json[key].is_null()) rows.push_back({key, json[key]});
  }
  return aligned(rows) + wrapped(claim.note);
}

ExitCode list_claims(const Arguments& arguments) {
  const std::vector<Claim> claims = select_claims(load_claims(arguments), arguments.list("ID"));
  Json all = Json::array();
  std::vector<std::vector<std::string>> rows{{"claim", "expected", "title"}};
  for (const Claim& claim : claims) {
    all.push_back(to_json(claim));
    rows.push_back({claim.id, std::string(name_of(claim.expected)),
                    claim.title.empty() ? to_text(claim.statement) : claim.title});
  }
  if (arguments.has("--json")) {
    show(json_text({{"claims", all}}));
  } else {
    show(aligned(rows) + (claims.size() == 1 ? '\n' + in_full(claims[0]) : ""));
  }
  return done;
}

}  // namespace

Command claims_command() {
  return {.name = "claims",
          .summary = "List the claims, or show one in full",
          .options = {{"ID", "PREFIX", "Claims, or families such as sgd (default: all)", true},
                      claims_option(),
                      json_option()},
          .examples = {"genbound claims online", "genbound claims sgd.theorem-4.4"},
          .run = list_claims};
}

}  // namespace genbound::cli
