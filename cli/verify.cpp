#include "check/verdict/verify.hpp"

#include "check/claims/catalogue.hpp"
#include "check/claims/samples_claim.hpp"
#include "cli/inputs.hpp"
#include "cli/shard_files.hpp"
#include "cli/verify_output.hpp"
#include "cli/verify_settings.hpp"
#include "cli/verify_shards.hpp"

namespace genbound::cli {
namespace {

ExitCode run_verify(const Arguments& given) {
  // `--set a=1 b=2` leaves b=2 among the IDs.
  const Arguments arguments =
      given.regrouped("ID", given.has("--range") ? "--range" : "--set",
                      [](const std::string& word) { return word.find('=') != std::string::npos; });
  arguments.require("--samples", {"--statement"});
  arguments.exclude("--samples",
                    {"ID", "--claims", "--preset", "--set", "--data", "--max-trials", "--shard"});
  for (const char* option : {"--statement", "--range"}) arguments.require(option, {"--samples"});
  const Shard shard = shard_to_run(arguments);
  Run run("verify", arguments);
  Settings settings = verify_settings(arguments);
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
