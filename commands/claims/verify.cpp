#include "commands/claims/verify.hpp"

#include "check/claims/catalogue.hpp"
#include "check/claims/samples_claim.hpp"
#include "commands/claims/shard_files.hpp"
#include "commands/claims/verify_output.hpp"
#include "commands/claims/verify_shards.hpp"
#include "sim/table/population.hpp"

namespace genbound::commands {

Options VerifyRequest::options() {
  const auto is_assignment = [](const std::string& word) {
    return word.find('=') != std::string::npos;
  };
  const auto first_look = static_cast<double>(Schedule().first_look);
  const Options own = {
      ids_option(ids),
      claims.option(),
      {"--all", "", "List and draw every built-in claim, and not only the theorems", &all},
      {"--preset", "quick|full", "full adds larger sizes and more trials (default quick)", &preset},
      {.name = "--set",
       .value = "KEY=V1,V2",
       .help = "Replace one key of the grids; values may be expressions",
       .field = &set,
       .adopts = is_assignment},
      alpha_option(alpha),
      {"--max-trials", "N", "The most trials for a cell (default: 2^20, or fewer if they are slow)",
       &max_trials, Domain::counts(first_look, 1e12)},
      {"--rare", "", "Look harder for rare failures, by tilting a model's draws", &rare},
      {.name = "--shard",
       .value = "I/N",
       .help = "Run share I of N, from 0, into --out; report merges them (default: from Slurm or "
               "mpirun)",
       .field = &shard,
       .needs = {"--out"}},
      {.name = "--samples",
       .value = "FILE",
       .help = "Judge trials simulated elsewhere, one to a row",
       .field = &samples,
       .needs = {"--statement"},
       .excludes = {"ID", "--claims", "--preset", "--set", "--data", "--max-trials", "--shard",
                    "--rare"}},
      {.name = "--statement",
       .value = "TEXT",
       .help = "What to check on them; the columns are its variables",
       .field = &statement,
       .needs = {"--samples"}},
      {.name = "--range",
       .value = "COLUMN=LO,HI",
       .help = "A column's proven range, for finite-sample evidence",
       .field = &ranges,
       .needs = {"--samples"},
       .adopts = is_assignment}};
  return own + data.options() + run_options();
}

std::vector<Claim> VerifyRequest::chosen_claims(Run& run) const {
  std::vector<Claim> chosen = select_claims(claims.load(ids, run.context().lent, &run), ids);
  // They are no theorems. Off their own grids they may well fail, which must not fail the audit.
  if (ids.empty() && !claims.file && (data.file || !set.empty()))
    std::erase_if(chosen, [](const Claim& claim) { return claim.id.starts_with("tracking."); });
  return chosen;
}

Settings VerifyRequest::settings(const Context& context) const {
  Settings chosen{.seed = seed_or_default(), .alpha = alpha, .assignments = set};
  chosen.progress = context.sink();
  if (preset == "full") chosen.preset = Preset::full;
  if (rare) chosen.rare_work = Settings::usual_rare_work;
  if (max_trials) {
    chosen.schedule.max_trials = *max_trials;
    chosen.work_limit = infinity;
  }
  return chosen;
}

VerifyResult execute(const VerifyRequest& request, const Context& context) {
  Run run("verify", request, in_words(request, {"verify"}), context);
  const Shard shard = shard_to_run(request, context);
  Settings settings = request.settings(context);
  std::vector<Claim> claims;
  if (request.samples) {
    const Table table = load_table(*request.samples, request.data.columns.reading, run);
    claims = {samples_claim(table, request.statement.value(), request.ranges)};
    settings.schedule = Schedule::single_look(table.rows());
  } else {
    claims = request.chosen_claims(run);
  }
  const auto population = load_population(request.data, run);
  settings.table = population.get();

  run.start();
  check_shard_folder(request.out.value_or(""), run.id());
  if (shard.count > 1) return {run_shard(claims, settings, shard, request, run)};
  Verification verification = verify(claims, settings);
  if (request.samples) verification.claims.at(0).own_grid = false;
  const Json body = body_of(verification, settings, run.arguments());
  Output output = run.finish(body, verdict_table(verification, settings, run.arguments()));
  output.code = exit_code(verification, run);
  return {std::move(output), std::move(verification)};
}

Command verify_command() {
  return taking(
      VerifyRequest(),
      {.name = "verify",
       .summary = "Give claims their verdicts, and write a report",
       .examples = {
           "genbound verify", "genbound verify sgd.theorem-4.4 --set n=32,64",
           "genbound verify --claims mine.toml",
           "mpirun -n 8 genbound verify --preset full --out full && genbound report full",
           "genbound verify online --data penguins.csv --target sex",
           "genbound verify --samples trials.csv --statement 'E[gap] <= 0.1' --range gap=-1,1"}});
}

}  // namespace genbound::commands
