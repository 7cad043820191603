#include "commands/claims/falsify.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/claims/catalogue.hpp"
#include "check/search/outcome_sentence.hpp"
#include "check/verdict/result_json.hpp"
#include "check/verdict/sentence.hpp"

namespace genbound::commands {
namespace {

Claim chosen_claim(const FalsifyRequest& request, Run& run) {
  const Texts ids = request.id ? Texts{*request.id} : Texts();
  const std::vector<Claim> all = request.claims.load(ids, run.context().lent, &run);
  for (const Claim& claim : all) {
    if (claim.id == request.id) return claim;
  }
  const std::vector<Claim> selected = select_claims(all, ids);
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
  if (witness.max_trials)
    words.insert(words.end(), {"--max-trials", std::to_string(*witness.max_trials)});
  if (witness.rare) words.emplace_back("--rare");
  return arguments.command_of(words);
}

/// The witness's own cell, and the command that repeats it.
Json witness_json(const Witness& witness, const Arguments& arguments) {
  Json json = to_json(*witness.result.leading_cell(), witness.result.claim);
  json["replay"] = replay(witness, arguments);
  return json;
}

Answer answer_of(const Falsification& result, const Claim& claim, const Settings& settings,
                 const Arguments& arguments) {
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
    if (result.found)
      body["profile"] =
          to_json(profile_of(result.witness->result, result.witness->assignments, settings));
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
  return {body, text};
}

}  // namespace

Options FalsifyRequest::options() {
  return Options{{"ID", "ID", "The claim to break", &id},
                 claims.option(),
                 {.name = "--evaluations",
                  .value = "N",
                  .help = "The most settings to try (default 20000)",
                  .field = &evaluations,
                  .domain = Domain::counts(1, 1e9),
                  .excludes = {"--budget"}},
                 {"--budget", "SECONDS", "Instead, work for about this long on two idle cores",
                  &budget, Domain::above(0)},
                 alpha_option(alpha)} +
         run_options();
}

FalsifyResult execute(const FalsifyRequest& request, const Context& context) {
  Run run("falsify", request, in_words(request, {"falsify"}), context);
  const Claim claim = chosen_claim(request, run);
  Settings settings{.seed = request.seed_or_default(), .alpha = request.alpha};
  settings.progress = context.sink();
  const SearchBudget budget{request.evaluations.value_or(SearchBudget().evaluations),
                            request.budget, !context.lent.functions.empty()};
  run.start();
  Falsification result = falsify(claim, settings, budget);
  const Answer answer = answer_of(result, claim, settings, run.arguments());
  return {run.finish(answer.document, answer.text, result.found ? check_failed : done),
          std::move(result)};
}

Command falsify_command() {
  return taking(FalsifyRequest(),
                {.name = "falsify",
                 .summary = "Search a claim's ranges for a small counterexample",
                 .examples = {"genbound falsify online.theorem-1",
                              "genbound falsify mine.bound --claims mine.toml --budget 60"}});
}

}  // namespace genbound::commands
