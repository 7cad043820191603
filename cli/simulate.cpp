#include <fmt/format.h>

#include "base/text.hpp"
#include "check/verdict/result_json.hpp"
#include "cli/inputs.hpp"
#include "sim/registry.hpp"
#include "sim/summary.hpp"

namespace genbound::cli {
namespace {

Parameters given_parameters(const Simulator& simulator, const Arguments& arguments) {
  Parameters given;
  for (const ParameterSpec& spec : simulator.parameters) {
    const std::string option = fmt::format("--{}", spec.name);
    if (!arguments.has(option)) continue;
    given.set(spec.name, spec.domain.choices.empty()
                             ? Value(arguments.number(option, 0, spec.domain))
                             : Value(arguments.text(option)));
  }
  return given;
}

ExitCode simulate(const Simulator& simulator, const Arguments& arguments) {
  Run run("simulate", arguments);
  const auto trials = static_cast<std::uint64_t>(arguments.number(
      "--trials", static_cast<double>(simulator.default_trials), Domain::counts(1, 1e15)));
  const auto population = load_population(arguments, run);
  const Population* table = population ? &*population : nullptr;
  const Parameters parameters = simulator.complete(given_parameters(simulator, arguments), table);
  const auto simulation = simulator.create(parameters, table);
  run.start(arguments.has("--out"));
  const auto means = summarise(*simulation, simulator.stream(parameters, arguments.seed()), trials,
                               ProgressLine().sink());

  Json body{{"trials_per_second", static_cast<double>(trials) / run.elapsed_seconds()},
            {"simulator", simulator.name},
            {"params", to_json(parameters)},
            {"trials", trials}};
  std::vector<std::vector<std::string>> rows{{"quantity", "mean", "se", "meaning"}};
  for (const auto& [name, meaning, mean, se, stated_reason] : means) {
    const std::string reason = std::isinf(mean) ? "it is infinite" : stated_reason;
    Json& entry = body["quantities"][name] = {
        {"mean", json_number(mean)}, {"se", json_number(se)}, {"meaning", meaning}};
    if (!reason.empty()) entry["reason"] = reason;
    rows.push_back({name, std::isnan(mean) ? "–" : fmt::format("{:.6g}", mean),
                    std::isnan(se) ? "–" : fmt::format("{:.2g}", se),
                    stated_reason.empty() ? meaning : fmt::format("{} ({})", meaning, reason)});
  }
  run.finish(body, wrapped(fmt::format("{}: {} at {}", simulator.name, counted(trials, "trial"),
                                       parameters.text())) +
                       '\n' + aligned(rows));
  return done;
}

Command command_for(const std::shared_ptr<const Simulator>& simulator) {
  std::vector<Option> options;
  for (const ParameterSpec& spec : simulator->parameters) options.push_back(option_of(spec));
  options.push_back(
      {"--trials", "N", fmt::format("Independent trials (default {})", simulator->default_trials)});
  if (simulator->table_parameters) options = options + data_options();
  return {
      .name = simulator->name,
      .summary = simulator->summary,
      .options = options + run_options(),
      .examples = {fmt::format("genbound simulate {} --trials 10000 --json", simulator->name)},
      .run = [simulator](const Arguments& arguments) { return simulate(*simulator, arguments); }};
}

}  // namespace

Command simulate_command() {
  Command command{.name = "simulate",
                  .summary = "Run a simulator, and print each quantity's mean and standard error",
                  .examples = {"genbound simulate sgd --n 128 --eta 0.02",
                               "genbound simulate online --data penguins.csv --target sex",
                               "genbound simulate linear --help"}};
  for (const auto& simulator : simulators()) command.subcommands.push_back(command_for(simulator));
  return command;
}

}  // namespace genbound::cli
