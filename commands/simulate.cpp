#include "commands/simulate.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/claims/grid.hpp"
#include "check/claims/model_grid.hpp"
#include "check/verdict/result_json.hpp"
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

SimulateResult finish_simulation(Run& run, const Json& head, const std::string& subject,
                                 const Parameters& parameters, std::uint64_t trials,
                                 std::vector<Mean> means) {
  Json body{{"trials_per_second", static_cast<double>(trials) / run.elapsed_seconds()}};
  body.update(head);
  body.update({{"trials", trials}, {"quantities", Json::object()}});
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
  const std::string title = fmt::format("{}: {}{}{}", subject, counted(trials, "trial"),
                                        parameters.empty() ? "" : " at ", parameters.text());
  return {run.finish(body, wrapped(title) + '\n' + aligned(rows)), std::move(means)};
}

Claim claim_to_simulate(const SimulateModelRequest& request, Run& run) {
  std::vector<std::string> known;
  if (!request.claims.file) {
    for (const auto& simulator : simulators()) known.push_back(simulator->name);
    if (!request.id)
      fail("simulate needs one of: {}, or a claim that has a model; see --help", join(known, ", "));
  }
  const std::vector<Claim> all =
      request.claims.load(request.id ? Texts{*request.id} : Texts(), run.context().lent, &run);
  for (const Claim& claim : all) {
    const bool is_meant = request.id ? claim.id == request.id : all.size() == 1;
    if (is_meant && claim.model) return claim;
    if (is_meant)
      fail("claim {} has no model; run: genbound simulate {}", claim.id, claim.simulator->name);
    if (claim.model) known.push_back(claim.id);
  }
  if (!request.id) fail("simulate takes one claim that has a model; {}", suggestion("", known));
  fail("unknown choice '{}'; {}", *request.id, suggestion(*request.id, known));
}

std::vector<Axis> axes_to_simulate(const Claim& claim, const Texts& assignments) {
  std::vector<Axis> axes;
  for (const std::string& assignment : assignments) {
    const std::string key = assignment.substr(0, assignment.find('='));
    auto axis = parse_axis(claim, assignment);
    if (!axis) {
      fail("claim {} has no parameter '{}'; {}", claim.id, key,
           suggestion(key, names_of(claim.grid.at(0).axes)));
    }
    if (axis->values.size() > 1 || find_named(axes, axis->name) != nullptr)
      fail("simulate takes one value for '{}'", key);
    axes.push_back(std::move(*axis));
  }
  return axes;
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
  const auto table = load_population(request.data, run);
  const Parameters parameters = simulator.complete(request.parameters, table.get());
  const auto simulation = simulator.create(parameters, table.get());
  run.start(Run::Saving::if_asked);
  std::vector<Mean> means = summarise(
      *simulation, simulator.stream(parameters, request.seed_or_default()), trials, context.sink());
  return finish_simulation(run, {{"simulator", simulator.name}, {"params", to_json(parameters)}},
                           simulator.name, parameters, trials, std::move(means));
}

Options SimulateModelRequest::options() {
  return Options{
             {"ID", "ID", "A claim that has a model", &id},
             claims.option(),
             {"--set", "KEY=VALUE",
              "In place of the value in the claim's first cell; also written --KEY VALUE", &set},
             {"--trials", "N", "Independent trials (default 10000)", &trials,
              Domain::counts(1, 1e15)}} +
         run_options();
}

SimulateResult execute(const SimulateModelRequest& request, const Context& context) {
  Run run("simulate", request, in_words(request, {"simulate"}), context);
  const Claim claim = claim_to_simulate(request, run);
  const Simulator& simulator = *claim.simulator;
  const Parameters setting = first_setting(claim, axes_to_simulate(claim, request.set));
  const Parameters parameters = simulator.complete(simulator.own(setting));
  const auto simulation = simulator.create(parameters, nullptr);
  if (!simulation->fault().empty()) throw InputError(simulation->fault());
  const std::uint64_t trials = request.trials.value_or(simulator.default_trials);
  run.start(Run::Saving::if_asked);
  std::vector<Mean> means =
      summarise(*simulation, simulator.stream(parameters, request.seed_or_default()), trials,
                context.sink(), true);
  const Json head{{"simulator", simulator.name},
                  {"id", claim.id},
                  {"model", claim.model->text},
                  {"params", to_json(setting, simulation->spelled_out())}};
  return finish_simulation(run, head, claim.id, setting, trials, std::move(means));
}

Command simulate_command() {
  Command command{
      .name = "simulate",
      .summary = "Run a simulator or a model, and print each quantity's mean and standard error",
      .examples = {"genbound simulate sgd --n 128 --eta 0.02",
                   "genbound simulate online --data penguins.csv --target sex",
                   "genbound simulate linear --help",
                   "genbound simulate mine.bound --claims mine.toml --n 50"}};
  for (const auto& simulator : simulators()) command.subcommands.push_back(command_for(simulator));
  return taking(SimulateModelRequest(), std::move(command));
}

}  // namespace genbound::commands
