#include "commands/simulate.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sim/registry.hpp"
#include "sim/table/population.hpp"

namespace genbound::commands {
namespace {

SimulateRequest blank_request(std::shared_ptr<const Simulator> simulator) {
  SimulateRequest request;
  request.simulator = std::move(simulator);
  return request;
}

Command command_for(const std::shared_ptr<const Simulator>& simulator) {
  return taking(
      blank_request(simulator),
      {.name = simulator->name,
       .summary = simulator->summary,
       .examples = {fmt::format("genbound simulate {} --trials 10000 --json", simulator->name)}});
}

}  // namespace

Options SimulateRequest::options() {
  Options all;
  for (const ParameterSpec& spec : simulator->parameters)
    all.push_back(option_of(spec, parameters));
  all.push_back({"--trials", "N",
                 fmt::format("Independent trials (default {})", simulator->default_trials), &trials,
                 Domain::counts(1, 1e15)});
  return all + (simulator->table_parameters ? data.options() : Options()) + run_options();
}

SimulateResult execute(const SimulateRequest& request, const Context& context) {
  if (!request.simulator) fail("simulate needs a simulator");
  const Simulator& simulator = *request.simulator;
  Run run("simulate", request,
          in_words(request, {"simulate", simulator.name}, blank_request(request.simulator)),
          context);
  const std::uint64_t trials = request.trials.value_or(simulator.default_trials);
  std::optional<Population> population;
  if (request.data.file)
    population.emplace(load_dataset(*request.data.file, request.data.columns, run));
  const Population* table = population ? &*population : nullptr;
  const Parameters parameters = simulator.complete(request.parameters, table);
  const auto simulation = simulator.create(parameters, table);
  run.start(Run::Saving::if_asked);
  std::vector<Mean> means = summarise(
      *simulation, simulator.stream(parameters, request.seed_or_default()), trials, context.sink());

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
  const std::string title =
      fmt::format("{}: {} at {}", simulator.name, counted(trials, "trial"), parameters.text());
  return {run.finish(body, wrapped(title) + '\n' + aligned(rows)), std::move(means)};
}

Command simulate_command() {
  Command command{.name = "simulate",
                  .summary = "Run a simulator, and print each quantity's mean and standard error",
                  .examples = {"genbound simulate sgd --n 128 --eta 0.02",
                               "genbound simulate online --data penguins.csv --target sex",
                               "genbound simulate linear --help"}};
  for (const auto& simulator : simulators()) command.subcommands.push_back(command_for(simulator));
  return command;
}

}  // namespace genbound::commands
