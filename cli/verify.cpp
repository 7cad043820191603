#include "check/verify.hpp"

#include "check/catalogue.hpp"
#include "check/result_json.hpp"
#include "check/samples_claim.hpp"
#include "check/sentence.hpp"
#include "check/shards.hpp"
#include "cli/inputs.hpp"
#include "cli/verify_shards.hpp"
#include "io/error.hpp"
#include "io/files.hpp"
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
      arguments.words({"ID", "--set", "--json", "--out", "--shard", "--threads"}, false);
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
ExitCode exit_code(const Verification& run, const Arguments& arguments) {
  if (calibration(run, arguments) == "failed")
    warn("a planted control got the wrong verdict; trust no verdict of this run");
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

Json body_of(Verification& verification, const Settings& settings, const Arguments& arguments) {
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
  return body;
}

template <class Work>
auto with_progress(Settings settings, Work work) {
  ProgressLine progress;
  settings.progress = progress.sink();
  return work(settings);
}

/// Shards need a folder to meet in. Without one, a launcher's processes each run everything.
Shard shard_to_run(const Arguments& arguments) {
  arguments.require("--shard", {"--out"});
  if (arguments.has("--samples")) return {};
  if (arguments.has("--out")) return shard_of(arguments.text("--shard"));
  try {
    if (const Shard launched = shard_of(""); launched.count > 1) {
      warn(fmt::format("each of the {} processes of {} runs every cell; give --out to share them",
                       launched.count, launched.source));
    }
  } catch (const InputError&) {
    // Its share is unclear, but none is needed.
  }
  return {};
}

ExitCode run_shard(const std::vector<Claim>& claims, const Settings& settings, const Shard& shard,
                   const Arguments& arguments, Run& run) {
  const std::string folder = arguments.text("--out");
  const std::string run_id = run.result()["run_id"];
  const bool saved = shard_is_saved(folder, run_id, shard);
  if (shard.index == 0) save_inputs(folder, run_id, arguments);
  if (!saved) {
    const Journal journal = with_progress(
        settings, [&](const Settings& shown) { return verify_shard(claims, shown, shard); });
    run.result()["elapsed_seconds"] = run.elapsed_seconds();
    save_shard(folder, run.result(), arguments, shard, journal);
  }
  const std::string merge = shell_command({"genbound", "report", folder});
  const std::string message = fmt::format(
      "Shard {}/{} (set by {}) {}. There are no verdicts yet; when all {} shards are done, run: "
      "{}\n",
      shard.index, shard.count, shard.source, saved ? "was already done" : "is done", shard.count,
      merge);
  const bool json = arguments.has("--json");
  fmt::print(json ? stderr : stdout, "{}", message);
  run.result()["shard"] = {{"index", shard.index}, {"count", shard.count}, {"merge", merge}};
  if (json) fmt::print("{}", json_text(run.result()));
  return done;
}

ExitCode run_verify(const Arguments& given) {
  const Arguments arguments = regroup(given);
  arguments.require("--samples", {"--statement"});
  arguments.exclude("--samples",
                    {"ID", "--claims", "--preset", "--set", "--data", "--max-trials", "--shard"});
  for (const char* option : {"--statement", "--range"}) arguments.require(option, {"--samples"});
  const Shard shard = shard_to_run(arguments);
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
  check_shard_folder(arguments.text("--out"), run.result()["run_id"]);
  if (shard.count > 1) return run_shard(claims, settings, shard, arguments, run);
  Verification verification =
      with_progress(settings, [&](const Settings& shown) { return verify(claims, shown); });
  const Json body = body_of(verification, settings, arguments);
  run.finish(body, verdict_table(verification, settings));
  return exit_code(verification, arguments);
}

}  // namespace

std::optional<MergedVerify> merge_verify(const std::filesystem::path& folder) {
  if (std::error_code unreadable; exists(folder / "result.json", unreadable)) return std::nullopt;
  std::optional<GatheredShards> shards = gather_shards(folder);
  if (!shards) return std::nullopt;
  const Arguments& arguments = shards->given;
  Run run("verify", arguments);
  Settings settings = settings_of(arguments);
  const auto claims = select_claims(load_claims(shards->with_copies, &run), arguments.list("ID"));
  std::optional<Population> population;
  if (arguments.has("--data")) {
    Dataset data = load_dataset("--data", shards->with_copies, run);
    data.source = arguments.text("--data");
    settings.table = &population.emplace(std::move(data));
  }
  run.start(false);
  Json& result = shards->head;
  if (run.result()["run_id"] != result["run_id"]) {
    fail(
        "{}: the copies of the input files are not what the shards read; run --shard 0/{} again, "
        "on files rather than pipes",
        folder.string(), shards->count);
  }
  Verification verification = with_progress(
      settings, [&](const Settings& shown) { return verify_from(claims, shown, shards->journal); });
  result["elapsed_seconds"] = result["elapsed_seconds"].get<double>() + run.elapsed_seconds();
  result.update(body_of(verification, settings, arguments));
  write_atomically(folder / "result.json", json_text(result));
  return MergedVerify{verdict_table(verification, settings), exit_code(verification, arguments)};
}

Command verify_command() {
  const std::vector<Option> options = {
      {"ID", "PREFIX", "Claims, or families such as sgd (default: all)", true},
      claims_option(),
      {"--preset", "quick|full", "full adds larger sizes and more trials (default quick)"},
      {"--set", "KEY=V1,V2", "Replace one key of the grids; values may be expressions", true},
      alpha_option(),
      {"--max-trials", "N",
       "The most trials for a cell (default: 2^20, or fewer if they are slow)"},
      {"--shard", "I/N",
       "Run share I of N, from 0, into --out; report merges them (default: from Slurm or mpirun)"},
      {"--samples", "FILE", "Judge trials simulated elsewhere, one to a row"},
      {"--statement", "TEXT", "What to check on them; the columns are its variables"},
      {"--range", "COLUMN=LO,HI", "A column's proven range, for finite-sample evidence", true}};
  return {.name = "verify",
          .summary = "Give claims their verdicts, and write a report",
          .options = options + data_options() + run_options(),
          .examples =
              {"genbound verify", "genbound verify sgd.theorem-4.4 --set n=32,64",
               "genbound verify --claims mine.toml",
               "mpirun -n 8 genbound verify --preset full --out full && genbound report full",
               "genbound verify online --data penguins.csv --target sex",
               "genbound verify --samples trials.csv --statement 'E[gap] <= 0.1' --range gap=-1,1"},
          .run = run_verify};
}

}  // namespace genbound::cli
