#include "commands/claims/verify_output.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/verdict/result_json.hpp"
#include "check/verdict/sentence.hpp"
#include "check/verdict/tracking.hpp"
#include "commands/run.hpp"

namespace genbound::commands {
namespace {

std::string command_for(const Claim& claim, const Arguments& arguments) {
  if (arguments.has("--samples")) return arguments.command_line();
  std::vector<std::string> left_out = incidental_options;
  left_out.insert(left_out.end(), {"ID", "--set", "--all"});
  std::vector<std::string> words = arguments.words(left_out, false);
  words.insert(words.begin(), {"genbound", "verify", claim.id});
  for (const std::string& assignment : arguments.list("--set")) {
    if (parse_axis(claim, assignment)) words.insert(words.end(), {"--set", assignment});
  }
  return arguments.command_of(words);
}

/// "passed", "failed", or "not run": whether the planted controls got their known verdicts.
std::string calibration(const Verification& run, const Arguments& arguments) {
  std::string state = "not run";
  for (const ClaimResult& result : run.claims) {
    if (arguments.has("--claims") || !result.claim.id.starts_with("control.") || !result.own_grid)
      continue;
    // Too few trials leave a control undecided, which says nothing against the checker.
    if (result.is_surprise() && result.verdict() != Verdict::inconclusive) return "failed";
    state = "passed";
  }
  return state;
}

void require_some_cell(const Verification& run) {
  std::vector<std::string> reasons;
  for (const ClaimResult& result : run.claims) {
    if (!result.cells.empty()) return;
    for (const std::string& note : result.notes) {
      if (std::count(reasons.begin(), reasons.end(), note) == 0) reasons.push_back(note);
    }
  }
  fail("no claim can be tested: {}", join(reasons, "; "));
}

bool is_abridged(const Arguments& arguments) {
  return !arguments.has("ID") && !arguments.has("--claims") && !arguments.has("--samples") &&
         !arguments.has("--all");
}

std::string verdict_in_words(const ClaimResult& result) {
  if (result.cells.empty()) return "left out";
  return fmt::format("{}{}", name_of(result.verdict()), result.vacuous() ? ", but vacuous" : "");
}

Texts verdict_row(const ClaimResult& result, const std::string& remark) {
  const Estimate tightness = result.tightness();
  return {result.claim.id,
          verdict_in_words(result),
          result.cells.empty() ? "–" : std::string(name_of(result.evidence())),
          !std::isnan(tightness.value)   ? brief(tightness.value)
          : tightness.interval.bounded() ? fmt::format("< {}", brief(tightness.interval.hi))
                                         : "–",
          std::to_string(result.cells.size()),
          remark};
}

std::string paragraph_on(const ClaimResult& result) {
  return fmt::format("\n{}\n{}", result.claim.id,
                     wrapped(join({describe(result), describe_ablation(result),
                                   describe_tracking(result), result.claim.note},
                                  " "),
                             "  "));
}

std::string failed_remark(const ClaimResult& result) {
  return fmt::format("FAILED: expected {}", name_of(result.claim.expected));
}

std::string every_claim(const Verification& run) {
  std::vector<Texts> rows{{"claim", "verdict", "evidence", "tightness", "cells", ""}};
  std::string details;
  for (const ClaimResult& result : run.claims) {
    rows.push_back(verdict_row(result, result.is_surprise() ? failed_remark(result)
                                       : result.verdict() == Verdict::violated ? result.claim.fault
                                                                               : ""));
    if (run.claims.size() <= 8 || result.is_surprise() || !result.claim.proof.empty())
      details += paragraph_on(result);
  }
  return aligned(rows) + details + '\n';
}

/// A row for each family, and a column for each verdict that occurs.
std::string counts_by_family(const std::vector<const ClaimResult*>& results) {
  std::map<std::string, std::map<std::string, int>> counts;
  Texts families;
  for (const ClaimResult* result : results) {
    const std::string family = result->claim.id.substr(0, result->claim.id.find('.'));
    if (std::count(families.begin(), families.end(), family) == 0) families.push_back(family);
    ++counts[verdict_in_words(*result)][family];
  }
  std::vector<Texts> rows{{"other claims"}};
  for (const std::string& family : families) rows.push_back({family});
  for (auto& [verdict, by_family] : counts) {
    rows[0].push_back(verdict);
    for (std::size_t f = 0; f < families.size(); ++f)
      rows[f + 1].push_back(std::to_string(by_family[families[f]]));
  }
  return aligned(rows);
}

std::string theorems_and_counts(const Verification& run) {
  std::vector<Texts> theorems{
      {"theorem", "verdict", "evidence", "tightness", "cells", "once corrected"}};
  std::vector<const ClaimResult*> others;
  std::vector<Texts> failed;
  std::string details;
  for (const ClaimResult& result : run.claims) {
    others.push_back(&result);
    if (!result.is_surprise()) continue;
    failed.push_back(verdict_row(result, failed_remark(result)));
    details += paragraph_on(result);
  }
  for (const ClaimResult& result : run.claims) {
    if (result.claim.proof.empty()) continue;
    const auto repair =
        std::find_if(run.claims.begin(), run.claims.end(),
                     [&](const ClaimResult& each) { return each.claim.id == result.claim.repair; });
    const bool repaired = repair != run.claims.end();
    theorems.push_back(verdict_row(result, repaired ? verdict_in_words(*repair) : ""));
    std::erase(others, &result);
    if (repaired) std::erase(others, &*repair);
  }
  return fmt::format("{}\n{}\n{}With --all, each of the {} is listed.\n", aligned(theorems),
                     counts_by_family(others),
                     failed.empty() ? "No check failed. " : aligned(failed) + details + '\n',
                     counted(run.claims.size(), "claim"));
}

}  // namespace

std::string verdict_table(const Verification& run, const Settings& settings,
                          const Arguments& arguments) {
  return (is_abridged(arguments) ? theorems_and_counts(run) : every_claim(run)) +
         wrapped(fmt::format("\"holds\" speaks of the cells tested and is no proof; a vacuous "
                             "bound is not confirmed. The chance that any "
                             "exact or finite-sample verdict is wrong is at most {}; asymptotic "
                             "and sampled ones have no such guarantee.",
                             exact_text(settings.alpha)));
}

ExitCode exit_code(const Verification& verification, const Run& run) {
  if (calibration(verification, run.arguments()) == "failed")
    run.context().warn("a planted control got the wrong verdict; trust no verdict of this run");
  ExitCode code = done;
  for (const ClaimResult& result : verification.claims) {
    if (result.is_surprise() && code == done) code = check_failed;
    for (const CellResult& cell : result.cells) {
      if (!cell.finding.error) continue;
      const std::string setting = describe_setting(cell);
      run.context().warn(fmt::format("{}{}{}: {}", result.claim.id, setting.empty() ? "" : " at ",
                                     setting, cell.finding.note));
      if (result.verdict() != Verdict::violated) code = bad_input;
    }
  }
  return code;
}

Json body_of(const Verification& verification, const Settings& settings,
             const Arguments& arguments) {
  require_some_cell(verification);
  Json body{{"alpha", settings.alpha},
            {"preset", settings.preset == Preset::full ? "full" : "quick"},
            {"tests", verification.tests},
            {"calibration", calibration(verification, arguments)},
            {"abridged", is_abridged(arguments)}};
  for (const ClaimResult& result : verification.claims) {
    body["claims"].push_back(to_json(result));
    body["claims"].back()["command"] = command_for(result.claim, arguments);
  }
  return body;
}

}  // namespace genbound::commands
