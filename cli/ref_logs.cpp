#include <fmt/format.h>

#include "base/text.hpp"
#include "cli/inputs.hpp"
#include "cli/ref.hpp"
#include "cli/ref_output.hpp"
#include "measure/logs/log_ref.hpp"

namespace genbound::cli {

std::vector<Option> log_options() {
  return {{"--signal", "LOG", "The log of a training on the real labels"},
          {"--noise", "LOG...", "The logs of the same training on random labels", true},
          {"--column", "NAME", "The training loss, if it is not found or there are several"},
          {"--step-column", "NAME", "The column that counts steps"},
          {"--where", "COLUMN=VALUE", "Use only these records, as of one run or phase", true},
          {"--smooth", "N", "Average the last N values (default: one, or more if they are noisy)"},
          {"--first-is-initial", "", "Each log's first value is its loss before training"},
          {"--first-is-trained", "", "It is not, even at step 0"}};
}

ExitCode ref_of_logs(const Arguments& arguments) {
  Run run("ref", arguments);
  arguments.exclude("--first-is-initial", {"--first-is-trained"});
  LogOptions options{.first_is_initial = arguments.has("--first-is-initial"),
                     .first_is_trained = arguments.has("--first-is-trained")};
  if (arguments.has("--smooth"))
    options.smooth =
        static_cast<std::size_t>(arguments.number("--smooth", 1, Domain::counts(1, 1e12)));
  std::vector<LogFile> logs;
  // In `--noise a b`, the parser takes b for the positional argument.
  for (const char* option : {"--signal", "--noise", "FILE"}) {
    for (const std::string& path : arguments.list(option))
      run.add_input(logs.emplace_back(read_log(path, decimal_mark(arguments))).fingerprint);
  }
  const std::vector<LoggedCurve> curves = loss_curves(
      logs, arguments.text("--column"), arguments.text("--step-column"), arguments.list("--where"));
  const LogRef result = ref_from_logs(curves, options);
  run.start();

  const bool has_initial = result.no_initial_loss.empty();
  std::string finding = describe_ref(result.ref);
  if (!has_initial && !options.first_is_trained) {
    finding += fmt::format(
        " ref itself is undefined, since {}. If the first values are untrained losses after all, "
        "add --first-is-initial.",
        result.no_initial_loss);
  }
  Json body = ref_json(result.ref, result.readings[0].losses.final,
                       has_initial ? "a loss that it divides by is 0" : result.no_initial_loss);
  body.update({{"finding", finding},
               {"step", json_number(result.step)},
               {"time_unit", curves[0].step_column.empty() ? "record" : curves[0].step_column}});
  std::vector<std::vector<std::string>> rows{
      {"labels", "log", "column", "steps", "initial", "final", "averaged"}};
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const LoggedCurve& log = curves[i];
    const LogReading& reading = result.readings[i];
    Json entry{{"labels", i == 0 ? "real" : "random"},
               {"file", log.source},
               {"column", log.column},
               {"step_column", log.step_column},
               {"first_step", json_number(log.curve.steps.front())},
               {"last_step", json_number(log.curve.steps.back())},
               {"step", json_number(reading.step)},
               {"final_loss", reading.losses.final},
               {"averaged", reading.averaged},
               {"notes", reading.notes}};
    put_number(entry, "initial_loss", reading.losses.initial, "not logged");
    body["logs"].push_back(entry);
    body["curves"].push_back(curve_json(log.curve));
    rows.push_back(
        {entry["labels"], log.source, log.column,
         fmt::format("{} to {}", brief(log.curve.steps.front()), brief(log.curve.steps.back())),
         std::isnan(reading.losses.initial) ? "not logged" : brief(reading.losses.initial),
         brief(reading.losses.final), counted(reading.averaged, "value")});
    for (const std::string& note : reading.notes) warn(fmt::format("{}: {}", log.source, note));
  }
  run.finish(body,
             fmt::format("{}\nCompared at {} {}:\n{}", wrapped(finding),
                         body["time_unit"].get<std::string>(), brief(result.step), aligned(rows)));
  return done;
}

}  // namespace genbound::cli
