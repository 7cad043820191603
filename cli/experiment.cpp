#include "cli/experiment.hpp"

#include "base/error.hpp"
#include "base/shard.hpp"
#include "base/text.hpp"
#include "cli/deep.hpp"
#include "cli/experiment_output.hpp"
#include "cli/stopping.hpp"
#include "deep/sweep/merge.hpp"
#include "deep/sweep/runner.hpp"
#include "io/result_folder.hpp"

namespace genbound::cli {
namespace {

namespace fs = std::filesystem;

void apply_overrides(deep::Experiment& experiment, const Arguments& arguments) {
  std::set<std::string> seen;
  for (const auto* specs : {&deep::train_parameters(), &deep::online_parameters()}) {
    for (const ParameterSpec& spec : *specs) {
      const std::string flag = fmt::format("--{}", spec.name);
      if (!arguments.has(flag) || !seen.insert(flag).second) continue;
      if (find_named(experiment.parameters(), spec.name) == nullptr) {
        fail("{} does not apply to {} experiment", flag, experiment.online ? "an online" : "a REF");
      }
      experiment.override_with(spec.name, arguments.text(flag));
    }
  }
  for (const std::string& assignment : arguments.list("--set")) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) fail("--set is '{}', but must be KEY=V1,V2", assignment);
    experiment.override_with(std::string(trim(assignment.substr(0, equals))),
                             assignment.substr(equals + 1));
  }
}

std::vector<deep::Job> share_of(const std::vector<deep::Job>& jobs, const Shard& shard) {
  std::vector<deep::Job> share;
  for (std::size_t j = 0; j < jobs.size(); ++j) {
    if (shard.takes(j)) share.push_back(jobs[j]);
  }
  return share;
}

ExitCode dry_run(deep::Plan plan, const Shard& shard, const Arguments& arguments, Run& run) {
  const bool has_data = arguments.has("--data") && fs::exists(arguments.text("--data"));
  for (auto& [name, facts] : plan.data) {
    const auto official = has_data ? std::nullopt : deep::official_facts(name);
    if (official && arguments.has("--data"))
      warn(fmt::format("there is no {}, so {}'s official sizes are taken", arguments.text("--data"),
                       name));
    facts = official ? *official : deep::facts_of(load_image_set(name, arguments, run));
  }
  std::size_t unshared = 0;
  for (const Parameters& settings : plan.design.configurations) {
    unshared += deep::needs_of(plan, settings).size();
  }
  const std::vector<deep::Job> jobs = deep::jobs_of(plan);
  const std::vector<deep::Job> share = share_of(jobs, shard);
  const deep::Devices devices = open_devices(arguments, run);
  run.start(false);
  const Json body{{"title", plan.head["title"]},
                  {"overrides", plan.head["overrides"]},
                  {"configurations", plan.design.configurations.size()},
                  {"trainings", jobs.size()},
                  {"trainings_without_sharing", unshared},
                  {"shards", shard.count},
                  {"trainings_in_shard", share.size()},
                  {"estimated_seconds", std::ceil(deep::estimate_seconds(share, plan, devices))}};
  run.finish(body, dry_run_text(body, devices.front()->facts().name));
  return done;
}

void merge_and_report(const fs::path& folder, const deep::Tally& tally,
                      const Arguments& arguments) {
  const bool json = arguments.has("--json");
  deep::merge_sweep(folder, [&] {
    Json result = read_result(folder);
    result["trained_now"] = tally.trained;
    show(json ? json_text(result) : experiment_text(result));
    for (const Json& warning : result.at("warnings")) warn(warning);
    finish_report(folder, json);
  });
}

}  // namespace

std::vector<Option> experiment_options(const std::vector<ParameterSpec>& settings) {
  std::vector<Option> options{
      images_option(),
      device_option(),
      {"--shard", "I/N", "Run share I of N, from 0 (default: as Slurm or mpirun says)"},
      {"--dry-run", "", "Only count the trainings, and estimate their time"},
      {"--set", "KEY=V1,V2", "Give a setting these values; its own flag does so too, except --seed",
       true}};
  for (const ParameterSpec& spec : settings) {
    if (spec.name != "seed") options.push_back(option_of(spec));
  }
  return options + run_options();
}

ExitCode run_experiment(deep::Experiment experiment, const Arguments& arguments) {
  Run run(experiment.online ? "online" : "sweep", arguments);
  apply_overrides(experiment, arguments);
  const Shard shard = shard_of(arguments.text("--shard"));
  deep::Plan plan = deep::plan_of(experiment, run.result());
  if (arguments.has("--dry-run")) return dry_run(std::move(plan), shard, arguments, run);

  std::map<std::string, deep::ImageSet> sets;
  for (auto& [name, facts] : plan.data) {
    sets[name] = load_image_set(name, arguments, run);
    facts = deep::facts_of(sets[name]);
    if (facts.test == 0 && !plan.online)
      warn("there are no test images, so there will be no correlations");
  }
  const std::vector<deep::Job> jobs = deep::jobs_of(plan);
  const std::vector<deep::Job> share = share_of(jobs, shard);
  const deep::Devices devices = open_devices(arguments, run);
  plan.head["device"] = run.result()["device"];
  // Named by its content, so that the same command finds it again.
  deep::SweepFolder folder(
      arguments.has("--out")
          ? arguments.text("--out")
          : fmt::format("results/{}-{}", plan.online ? "online" : "sweep", plan.id().substr(0, 8)));
  folder.adopt(plan);
  set_way_forward(
      fmt::format("What has finished is kept in {}, and the same command goes on from there.",
                  folder.path().string()));
  if (shard.count > 1) {
    warn(fmt::format("shard {}/{}, from {}: {} of {}", shard.index, shard.count, shard.source,
                     share.size(), counted(jobs.size(), "training")));
  }

  deep::Tally tally;
  for (const auto& [name, images] : sets) {
    ProgressLine progress;
    deep::run_jobs(share, name, images, devices, folder, progress.sink(), tally);
  }
  for (const std::string& failure : tally.failures) warn(failure);
  if (tally.found_done > 0)
    warn(fmt::format("already done: {}", counted(tally.found_done, "training")));
  if (tally.taken > 0) {
    warn(fmt::format("another process has {} in hand", counted(tally.taken, "training")));
  }
  merge_and_report(folder.path(), tally, arguments);
  // Otherwise a failure is a result, and an exit code would make mpirun end the other shards.
  if (tally.failures.size() == jobs.size()) std::rethrow_exception(tally.first_failure);
  return done;
}

}  // namespace genbound::cli
