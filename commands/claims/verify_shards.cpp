#include "commands/claims/verify_shards.hpp"

#include "base/error.hpp"
#include "check/claims/catalogue.hpp"
#include "check/verdict/shards.hpp"
#include "commands/claims/shard_files.hpp"
#include "commands/claims/verify_output.hpp"
#include "io/files.hpp"
#include "io/result_folder.hpp"
#include "sim/table/population.hpp"

namespace genbound::commands {

Shard shard_to_run(const VerifyRequest& request, const Context& context) {
  if (request.shard && !context.lent.empty())
    fail("--shard needs its claims and its table in files, which every shard can read");
  if (request.samples || !context.lent.empty()) return {};
  if (request.out) return shard_of(request.shard.value_or(""));
  try {
    if (const Shard launched = shard_of(""); launched.count > 1) {
      context.warn(
          fmt::format("each of the {} processes of {} runs every cell; give --out to share them",
                      launched.count, launched.source));
    }
  } catch (const InputError&) {
    // Its share is unclear, but none is needed.
  }
  return {};
}

Output run_shard(const std::vector<Claim>& claims, const Settings& settings, const Shard& shard,
                 const VerifyRequest& request, Run& run) {
  if (request.data.file == "-") fail("shards cannot share standard input; give --data a file");
  const std::string folder = request.out.value();
  const bool saved = shard_is_saved(folder, run.id(), shard);
  if (shard.index == 0) save_inputs(folder, run.id(), run.arguments());
  if (!saved) {
    const Journal journal = verify_shard(claims, settings, shard);
    run.result()["elapsed_seconds"] = run.elapsed_seconds();
    save_shard(folder, run.result(), run.arguments(), shard, journal);
  }
  const std::string merge = report_command_for(folder);
  run.context().tell(fmt::format(
      "Shard {}/{} (set by {}) {}. There are no verdicts yet; when all {} shards are done, run: {}",
      shard.index, shard.count, shard.source, saved ? "was already done" : "is done", shard.count,
      merge));
  run.result()["shard"] = {{"index", shard.index}, {"count", shard.count}, {"merge", merge}};
  Output output = answered({run.result(), ""}, run.context());
  output.folder = folder;
  return output;
}

std::optional<Output> merge_verify(const std::filesystem::path& folder, const Context& context) {
  if (has_whole_result(folder)) return std::nullopt;
  std::optional<GatheredShards> shards = gather_shards(folder);
  if (!shards) return std::nullopt;
  VerifyRequest request;
  fill(request.options(), shards->with_copies);
  Run run("verify", request, {{"verify"}, shards->given}, context);
  Settings settings = request.settings(context);
  const auto claims = request.chosen_claims(run);
  const Texts named = run.arguments().list("--data");
  const auto population = load_population(request.data, run, named.empty() ? Text() : named[0]);
  settings.table = population.get();
  run.start(Run::Saving::never);
  Json& result = shards->head;
  if (run.id() != result["run_id"]) {
    fail(
        "{}: the copies of the input files are not what the shards read; run --shard 0/{} again, "
        "on files rather than pipes",
        folder.string(), shards->count);
  }
  const Verification verification = verify_from(claims, settings, shards->journal);
  result["elapsed_seconds"] = result["elapsed_seconds"].get<double>() + run.elapsed_seconds();
  result.update(body_of(verification, settings, run.arguments()));
  write_atomically(folder / "result.json", json_text(result));
  return Output{{result, verdict_table(verification, settings, run.arguments())},
                exit_code(verification, run),
                folder};
}

}  // namespace genbound::commands
