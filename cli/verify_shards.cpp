#include "cli/verify_shards.hpp"

#include "base/error.hpp"
#include "check/claims/catalogue.hpp"
#include "check/verdict/shards.hpp"
#include "cli/inputs.hpp"
#include "cli/shard_files.hpp"
#include "cli/verify_output.hpp"
#include "cli/verify_settings.hpp"
#include "io/files.hpp"

namespace genbound::cli {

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
  if (arguments.text("--data") == "-")
    fail("shards cannot share standard input; give --data a file");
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
  const std::string merge = report_command_for(folder);
  const std::string message = fmt::format(
      "Shard {}/{} (set by {}) {}. There are no verdicts yet; when all {} shards are done, run: "
      "{}\n",
      shard.index, shard.count, shard.source, saved ? "was already done" : "is done", shard.count,
      merge);
  const bool json = arguments.has("--json");
  std::fputs(message.c_str(), json ? stderr : stdout);
  run.result()["shard"] = {{"index", shard.index}, {"count", shard.count}, {"merge", merge}};
  if (json) show(json_text(run.result()));
  return done;
}

std::optional<MergedVerify> merge_verify(const std::filesystem::path& folder) {
  if (present(folder / "result.json")) return std::nullopt;
  std::optional<GatheredShards> shards = gather_shards(folder);
  if (!shards) return std::nullopt;
  const Arguments& arguments = shards->given;
  Run run("verify", arguments);
  Settings settings = verify_settings(arguments);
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

}  // namespace genbound::cli
