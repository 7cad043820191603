#include "check/verify.hpp"

#include "check/catalogue.hpp"
#include "check/result_json.hpp"
#include "check/samples_claim.hpp"
#include "check/sentence.hpp"
#include "cli/inputs.hpp"
#include "io/error.hpp"
#include "io/text.hpp"

namespace genbound::cli {
namespace {

/// `--set a=1 b=2` leaves b=2 among the IDs. Moves such words to the option that they continue.
Arguments regroup(const Arguments& given) {
  Arguments arguments({"verify"});
  const std::string option = given.has("--range") ? "--range" : "--set";
  for (const Option& known : verify_command().options) {
    for (const std::string& value : given.list(known.name)) {
      const bool continues =
          known.name == "ID" && given.has(option) && value.find('=') != std::string::npos;
      arguments.add(continues ? option : known.name, value);
    }
  }
  return arguments;
}

Settings settings_of(const Arguments& arguments) {
  Settings settings{.seed = arguments.seed(),
                    .alpha = alpha_of(arguments),
                    .assignments = arguments.list("--set")};
  if (arguments.choice("--preset", {"quick", "full"}) == "full") settings.preset = Preset::full;
  if (arguments.has("--max-trials")) {
    const auto first = static_cast<double>(settings.schedule.first_look);
    settings.schedule.max_trials = static_cast<std::uint64_t>(
        arguments.number("--max-trials", 0, Domain::counts(first, 1e12)));
    settings.work_limit = infinity;
  }
  return settings;
}

std::string command_for(const Claim& claim, const Arguments& arguments) {
  if (arguments.has("--samples")) return arguments.command_line();
  std::vector<std::string> words =
      arguments.words({"ID", "--set", "--json", "--out", "--threads"}, false);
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
                             "exact or finite-sample verdict is wrong is at most {}.",
                             exact_text(settings.alpha)));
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

/// Trials that are not finite are an error, unless the claim is decided without them.
ExitCode exit_code(const Verification& run) {
  ExitCode code = done;
  for (const ClaimResult& result : run.claims) {
    if (result.is_surprise() && code == done) code = check_failed;
    for (const CellResult& cell : result.cells) {
      if (!cell.finding.error) continue;
      const std::string setting = describe_setting(cell);
      warn(fmt::format("{}{}{}: {}", result.claim.id, setting.empty() ? "" : " at ", setting,
                       cell.finding.note));
      if (result.verdict() != Verdict::violated) code = bad_input;
    }
  }
  return code;
}

ExitCode run_verify(const Arguments& given) {
  const Arguments arguments = regroup(given);
  arguments.require("--samples", {"--statement"});
  arguments.exclude("--samples", {"ID", "--claims", "--preset", "--set", "--data", "--max-trials"});
  for (const char* option : {"--statement", "--range"}) arguments.require(option, {"--samples"});
  Run run("verify", arguments);
  Settings settings = settings_of(arguments);
  std::vector<Claim> claims;
  if (arguments.has("--samples")) {
    const Table table = load_table("--samples", arguments, run);
    claims = {samples_claim(table, arguments.text("--statement"), arguments.list("--range"))};
    settings.schedule = Schedule::single_look(table.rows());
  } else {
    claims = select_claims(load_claims(arguments, &run), arguments.list("ID"));
  }
  const auto population = load_population(arguments, run);
  settings.table = population ? &*population : nullptr;

  run.start();
  Verification verification = [&] {
    ProgressLine progress;
    settings.progress = progress.sink();
    return verify(claims, settings);
  }();
  require_some_cell(verification);
  Json body{{"alpha", settings.alpha},
            {"preset", settings.preset == Preset::full ? "full" : "quick"},
            {"tests", verification.tests},
            {"calibration", calibration(verification, arguments)}};
  for (ClaimResult& result : verification.claims) {
    if (arguments.has("--samples")) result.own_grid = false;
    body["claims"].push_back(to_json(result));
    body["claims"].back()["command"] = command_for(result.claim, arguments);
  }
  run.finish(body, verdict_table(verification, settings));
  if (body["calibration"] == "failed")
    warn("a planted control got the wrong verdict; trust no verdict of this run");
  return exit_code(verification);
}

}  // namespace

Command verify_command() {
  const std::vector<Option> options = {
      {"ID", "PREFIX", "Claims, or families such as sgd (default: all)", true},
      claims_option(),
      {"--preset", "quick|full", "full adds larger sizes and more trials (default quick)"},
      {"--set", "KEY=V1,V2", "Replace one key of the grids; values may be expressions", true},
      alpha_option(),
      {"--max-trials", "N",
       "The most trials for a cell (default: 2^20, or fewer if they are slow)"},
      {"--samples", "FILE", "Judge trials simulated elsewhere, one to a row"},
      {"--statement", "TEXT", "What to check on them; the columns are its variables"},
      {"--range", "COLUMN=LO,HI", "A column's proven range, for finite-sample evidence", true}};
  return {.name = "verify",
          .summary = "Give claims their verdicts, and write a report",
          .options = options + data_options() + run_options(),
          .examples =
              {"genbound verify", "genbound verify sgd.theorem-4.4 --set n=32,64",
               "genbound verify --claims mine.toml",
               "genbound verify online --data penguins.csv --target sex",
               "genbound verify --samples trials.csv --statement 'E[gap] <= 0.1' --range gap=-1,1"},
          .run = run_verify};
}

}  // namespace genbound::cli
