#include "commands/claims/verify_output.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/verdict/result_json.hpp"
#include "check/verdict/sentence.hpp"
#include "commands/run.hpp"

namespace genbound::commands {
namespace {

std::string command_for(const Claim& claim, const Arguments& arguments) {
  if (arguments.has("--samples")) return arguments.command_line();
  std::vector<std::string> left_out = incidental_options;
  left_out.insert(left_out.end(), {"ID", "--set"});
  std::vector<std::string> words = arguments.words(left_out, false);
  words.insert(words.begin(), {"genbound", "verify", claim.id});
  for (const std::string& assignment : arguments.list("--set")) {
    if (parse_axis(claim, assignment)) words.insert(words.end(), {"--set", assignment});
  }
  return shell_command(words);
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

}  // namespace

std::string verdict_table(const Verification& run, const Settings& settings) {
  std::vector<std::vector<std::string>> rows{
      {"claim", "verdict", "evidence", "tightness", "cells", ""}};
  std::string details;
  for (const ClaimResult& result : run.claims) {
    const Estimate tightness = result.tightness();
    const bool tested = !result.cells.empty();
    const std::string verdict =
        fmt::format("{}{}", name_of(result.verdict()), result.vacuous() ? ", but vacuous" : "");
    rows.push_back(
        {result.claim.id, tested ? verdict : "left out",
         tested ? std::string(name_of(result.evidence())) : "–",
         !std::isnan(tightness.value)   ? brief(tightness.value)
         : tightness.interval.bounded() ? fmt::format("< {}", brief(tightness.interval.hi))
                                        : "–",
         std::to_string(result.cells.size()),
         result.is_surprise() ? fmt::format("FAILED: expected {}", name_of(result.claim.expected))
         : result.verdict() == Verdict::violated ? result.claim.fault
                                                 : ""});
    if (run.claims.size() <= 8 || result.is_surprise() || !result.claim.proof.empty()) {
      details += fmt::format(
          "\n{}\n{}", result.claim.id,
          wrapped(join({describe(result), describe_ablation(result), result.claim.note}, " "),
                  "  "));
    }
  }
  return aligned(rows) + details + '\n' +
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
            {"calibration", calibration(verification, arguments)}};
  for (const ClaimResult& result : verification.claims) {
    body["claims"].push_back(to_json(result));
    body["claims"].back()["command"] = command_for(result.claim, arguments);
  }
  return body;
}

}  // namespace genbound::commands
