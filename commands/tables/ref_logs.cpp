#include <fmt/format.h>

#include "base/text.hpp"
#include "commands/ref_output.hpp"
#include "commands/tables/ref.hpp"
#include "measure/logs/log_ref.hpp"

namespace genbound::commands {

Options LogsRequest::options() {
  return {
      {"--signal", "LOG", "The log of a training on the real labels", &signal},
      {"--noise", "LOG...", "The logs of the same training on random labels", &noise},
      {"--column", "NAME", "The training loss, if it is not found or there are several", &column},
      {"--step-column", "NAME", "The column that counts steps", &step_column},
      {"--where", "COLUMN=VALUE", "Use only these records, as of one run or phase", &where},
      {"--smooth", "N", "Average the last N values (default: one, or more if they are noisy)",
       &smooth, Domain::counts(1, 1e12)},
      {.name = "--first-is-initial",
       .help = "Each log's first value is its loss before training",
       .field = &first_is_initial,
       .excludes = {"--first-is-trained"}},
      {"--first-is-trained", "", "It is not, even at step 0", &first_is_trained}};
}

RefResult ref_of_logs(const RefRequest& request, Run& run) {
  const LogsRequest& asked = request.logs;
  LogOptions options{.first_is_initial = asked.first_is_initial,
                     .first_is_trained = asked.first_is_trained};
  options.smooth = asked.smooth;
  std::vector<LogFile> logs;
  for (const Texts& paths : {Texts{asked.signal.value()}, asked.noise, request.files}) {
    for (const std::string& path : paths) {
      const auto& lent = run.context().lent.tables;
      logs.push_back(lent.contains(path) ? log_of(lent.at(path)())
                                         : read_log(path, request.training.columns.reading.mark()));
      run.add_input(logs.back().fingerprint);
    }
  }
  const std::vector<LoggedCurve> curves =
      loss_curves(logs, asked.column.value_or(""), asked.step_column.value_or(""), asked.where);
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
    for (const std::string& note : reading.notes)
      run.context().warn(fmt::format("{}: {}", log.source, note));
  }
  const std::string text =
      fmt::format("{}\nCompared at {} {}:\n{}", wrapped(finding),
                  body["time_unit"].get<std::string>(), brief(result.step), aligned(rows));
  return {run.finish(body, text), result};
}

}  // namespace genbound::commands
