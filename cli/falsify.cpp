#include "check/search/falsify.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/claims/catalogue.hpp"
#include "check/search/outcome_sentence.hpp"
#include "check/verdict/result_json.hpp"
#include "check/verdict/sentence.hpp"
#include "cli/inputs.hpp"

namespace genbound::cli {
namespace {

Claim chosen_claim(const Arguments& arguments, Run& run) {
  const std::vector<Claim> all = load_claims(arguments, &run);
  for (const Claim& claim : all) {
    if (claim.id == arguments.text("ID")) return claim;
  }
  const std::vector<Claim> selected = select_claims(all, arguments.list("ID"));
  if (selected.size() > 1)
    fail("falsify takes one claim, such as {}; 'genbound claims' lists them", selected[0].id);
  return selected[0];
}

std::string replay(const Witness& witness, const Arguments& arguments) {
  std::vector<std::string> words = arguments.words({"--claims"});
  words.insert(words.begin(), {"genbound", "verify", witness.result.claim.id});
  for (const std::string& assignment : witness.assignments)
    words.insert(words.end(), {"--set", assignment});
  words.insert(words.end(),
               {"--seed", std::to_string(witness.seed), "--alpha", exact_text(witness.alpha)});
  return shell_command(words);
}

/// The witness's own cell, and the command that repeats it.
Json witness_json(const Witness& witness, const Arguments& arguments) {
  Json json = to_json(*witness.result.leading_cell(), witness.result.claim);
  json["replay"] = replay(witness, arguments);
  return json;
}

ExitCode run_falsify(const Arguments& arguments) {
  arguments.exclude("--evaluations", {"--budget"});
  Run run("falsify", arguments);
  const Claim claim = chosen_claim(arguments, run);
  Settings settings{.seed = arguments.seed(), .alpha = alpha_of(arguments)};
  SearchBudget budget;
  budget.evaluations = static_cast<std::size_t>(arguments.number(
      "--evaluations", static_cast<double>(budget.evaluations), Domain::counts(1, 1e9)));
  if (arguments.has("--budget")) budget.seconds = arguments.number("--budget", 0, Domain::above(0));

  run.start();
  const Falsification result = [&] {
    ProgressLine progress;
    settings.progress = progress.sink();
    return falsify(claim, settings, budget);
  }();

  Json body{{"id", claim.id},
            {"found", result.found},
            {"finding", describe(result)},
            {"alpha", settings.alpha},
            {"evaluations", result.evaluations},
            {"too_costly", result.too_costly}};
  std::string text = fmt::format("{}\n{}", claim.id, wrapped(describe(result), "  "));
  if (result.witness) {
    body.update(witness_json(*result.witness, arguments));
    body["claims"] = Json::array({to_json(result.witness->result)});
    body["claims"][0].update({{"command", body["replay"]}, {"failed", false}});
    if (result.found) text += wrapped(claim.note, "  ");
    text += fmt::format("Replay:\n  {}\n", replay(*result.witness, arguments));
  } else {
    body.update({{"params", nullptr}, {"replay", nullptr}, {"claims", Json::array()}});
    for (const char* side : {"lhs", "rhs"})
      put_number(body, side, undefined, "no setting met the assumptions");
  }
  if (result.informative) {
    body["non_vacuous"] = {{"found", *result.informative}, {"finding", describe_vacuity(result)}};
    text += wrapped(describe_vacuity(result));
    if (result.least_vacuous) {
      body["non_vacuous"].update(witness_json(*result.least_vacuous, arguments));
      text += fmt::format("  {}\n", replay(*result.least_vacuous, arguments));
    }
  }
  run.finish(body, text);
  return result.found ? check_failed : done;
}

}  // namespace

Command falsify_command() {
  const std::vector<Option> options = {
      {"ID", "ID", "The claim to break"},
      claims_option(),
      {"--evaluations", "N", "The most settings to try (default 20000)"},
      {"--budget", "SECONDS", "Search for about this long instead"},
      alpha_option()};
  return {.name = "falsify",
          .summary = "Search a claim's ranges for a small counterexample",
          .options = options + run_options(),
          .examples = {"genbound falsify online.theorem-1",
                       "genbound falsify mine.bound --claims mine.toml --budget 60"},
          .run = run_falsify};
}

}  // namespace genbound::cli
