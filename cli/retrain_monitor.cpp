#include <fcntl.h>
#include <unistd.h>

#include "cli/inputs.hpp"
#include "io/error.hpp"
#include "io/files.hpp"
#include "io/log_file.hpp"
#include "io/table_stream.hpp"
#include "io/text.hpp"
#include "measure/loss_stream.hpp"
#include "theory/monitor.hpp"

namespace genbound::cli {
namespace {

LossStream stream_of(const Arguments& arguments) {
  arguments.exclude("--baseline", {"--deployed", "--candidate"});
  arguments.require("--column", {"--baseline"});
  arguments.exclude("--label", {"--correct", "--min", "--max"});
  arguments.exclude("--correct", {"--min", "--max"});
  const auto name = [&](const std::string& option, const std::string& usual) {
    return arguments.has(option) ? arguments.text(option) : usual;
  };
  const char* column = arguments.has("--label")     ? "prediction"
                       : arguments.has("--correct") ? "correct"
                                                    : "loss";
  const Domain real = Domain::from(-Domain::largest_real);
  return {.columns = arguments.has("--baseline") ? std::vector{name("--column", column)}
                                                 : std::vector{name("--deployed", "deployed"),
                                                               name("--candidate", "candidate")},
          .range = {arguments.number("--min", 0, real), arguments.number("--max", 1, real)},
          .baseline = arguments.number("--baseline", 0, real),
          .margin = arguments.number("--margin", 0, real),
          .label = name("--label", ""),
          .correct = arguments.has("--correct")};
}

/// For a table without the columns asked for, names the options that fit the ones it has.
void suggest_options(const Table& table, const LossStream& stream) {
  if (stream.is_in(table) || !stream.label.empty() || stream.correct) return;
  const auto offer = [&](const char* column, std::string_view options) {
    if (table.find(column))
      fail("{}: no column '{}'; to use its column '{}', give {}", table.source(), stream.columns[0],
           column, options);
  };
  if (stream.is_paired()) offer("loss", "the loss that you expect with --baseline");
  offer("correct", "--correct, and the error rate that you expect with --baseline");
  offer("prediction",
        "the true class's column with --label, and the error rate that you expect with --baseline");
}

/// Feeds the rows to the monitor: all of them, or with `until_alarm` no more than it takes.
void feed(Monitor& monitor, const LossStream& stream, const Arguments& arguments, bool until_alarm,
          Run& run) {
  const auto take = [&](const Table& table) {
    suggest_options(table, stream);
    for (const double z : stream.values(table)) {
      if (until_alarm && monitor.alarm_row()) return;
      monitor.add(z);
    }
  };
  const std::string path = arguments.has("FILE") ? arguments.text("FILE") : "-";
  if (!arguments.has("FILE") && isatty(STDIN_FILENO) != 0)
    fail("retrain monitor needs a FILE, or - for standard input");
  const std::string source = path == "-" ? "standard input" : path;
  if (!until_alarm) {
    const Table table = parse_rows(path == "-" ? read_standard_input() : read_text(path), source,
                                   decimal_mark(arguments));
    run.add_input(table.fingerprint());
    return take(table);
  }
  const int descriptor = path == "-" ? STDIN_FILENO : open(path.c_str(), O_RDONLY);
  if (descriptor < 0) fail("cannot read {}: {}", path, std::generic_category().message(errno));
  TableStream pieces(descriptor, source, decimal_mark(arguments),
                     [&](const Table& table) { return stream.is_in(table); });
  while (const auto piece = monitor.alarm_row() ? std::nullopt : pieces.next()) take(*piece);
  run.add_input(stable_hash(fmt::format("{} {}", monitor.rows(), monitor.log_wealth())));
}

/// The interval after some rows of the last block: densely at first, where it changes fast.
Json sequence_json(const Monitor& monitor, const LossStream& stream) {
  Json sequence = Json::array();
  const std::uint64_t rows = monitor.block_rows();
  const std::uint64_t parts = rows > 200000 ? 10 : 60;
  for (std::uint64_t t = 0; t < rows;) {
    t = std::min(rows,
                 t + std::clamp<std::uint64_t>(t / 3, 1, std::max<std::uint64_t>(rows / parts, 1)));
    const Interval interval = monitor.interval(t);
    sequence.push_back({{"row", monitor.rows() - rows + t},
                        {"mean", stream.in_loss_units(monitor.mean_after(t))},
                        {"lower", stream.in_loss_units(interval.lo)},
                        {"upper", stream.in_loss_units(interval.hi)}});
  }
  return sequence;
}

std::string describe(const Monitor& monitor, const LossStream& stream, double delta) {
  const std::string limit = brief(stream.in_loss_units(stream.null_mean()));
  const std::string claim =
      stream.is_paired()
          ? fmt::format(
                "the candidate's mean loss is lower than the deployed model's by more than {}",
                limit)
          : fmt::format("the mean loss is above {}", limit);
  if (!monitor.alarm_row()) {
    return fmt::format(
        "Wait: {} not show that {}. That is no evidence of the opposite.",
        monitor.rows() == 1 ? "a single row does" : fmt::format("{} rows do", monitor.rows()),
        claim);
  }
  return fmt::format(
      "Retrain: by row {} the rows show that {}. The chance of a false alarm, however often you "
      "look, is at most {}.",
      *monitor.alarm_row(), claim, brief(delta / 2));
}

ExitCode watch(const Arguments& arguments) {
  Run run("monitor", arguments);
  const LossStream stream = stream_of(arguments);
  const bool alarm_only = arguments.has("--alarm-only");
  const Monitor::Options options{
      .null_mean = stream.null_mean(),
      .delta = arguments.number("--delta", 0.05, {.range = {1e-100, 1}, .open_above = true}),
      .restart_every = static_cast<std::uint64_t>(
          arguments.number("--restart-every", 0, Domain::counts(1, 1e15))),
      .keeps_rows = !alarm_only};
  Monitor monitor(options);
  feed(monitor, stream, arguments, alarm_only, run);
  run.start(!alarm_only || arguments.has("--out"));

  const auto alarm = monitor.alarm_row();
  Json body{{"decision", alarm ? "retrain" : "wait"},
            {"finding", describe(monitor, stream, options.delta)},
            {"rows", monitor.rows()},
            {"mean", stream.in_loss_units(monitor.mean())}};
  put_number(body, "alarm_row", alarm ? static_cast<double>(*alarm) : undefined, "no alarm");
  body.update({{"log_wealth", monitor.log_wealth()},
               {"log_threshold", monitor.threshold()},
               {"limit", stream.in_loss_units(options.null_mean)},
               {"delta", options.delta},
               {"columns", stream.columns},
               {"block_rows", monitor.block_rows()}});
  body["sequence"] = alarm_only ? Json::array() : sequence_json(monitor, stream);
  for (const char* end : {"lower", "upper"}) {
    put_number(body, end, alarm_only ? undefined : body["sequence"].back()[end].get<double>(),
               "--alarm-only keeps no rows");
  }

  std::vector<std::vector<std::string>> rows{
      {"rows", std::to_string(monitor.rows())},
      {stream.is_paired() ? "mean difference" : "mean loss", brief(body["mean"])},
      {"log wealth", fmt::format("{}; the alarm is at {}", brief(monitor.log_wealth()),
                                 brief(monitor.threshold()))}};
  if (!alarm_only) {
    rows.push_back({"interval", fmt::format("{} to {}, over the last {}, if the mean is constant",
                                            brief(body["lower"]), brief(body["upper"]),
                                            counted(monitor.block_rows(), "row"))});
  }
  run.finish(body, wrapped(body["finding"]) + '\n' + aligned(rows));
  return done;
}

}  // namespace

Command monitor_command() {
  return {
      .name = "monitor",
      .summary = "Watch a stream of losses, and say when to retrain",
      .options = {{"FILE", "FILE",
                   "A table or JSON log with a row for each prediction, or - for standard input"},
                  {"--baseline", "X", "Watch one model, whose mean loss should be this"},
                  {"--column", "NAME", "That model's loss (default loss)"},
                  {"--deployed", "NAME",
                   "Without --baseline: the deployed model's loss (default deployed)"},
                  {"--candidate", "NAME", "and the candidate's (default candidate)"},
                  {"--label", "NAME", "The true class: the other columns are then predictions"},
                  {"--correct", "", "The columns are true or 1 for a right prediction"},
                  {"--margin", "X", "The excess in mean loss that is tolerated (default 0)"},
                  {"--min", "X", "The smallest possible loss (default 0)"},
                  {"--max", "X", "The largest (default 1)"},
                  {"--delta", "X", "False alarms have at most half this chance (default 0.05)"},
                  {"--restart-every", "ROWS", "Start afresh so often, to see a late change sooner"},
                  {"--alarm-only", "", "Stream in constant memory, and stop at the alarm"},
                  decimal_option(),
                  out_option(),
                  json_option()},
      .examples = {"genbound retrain monitor examples/errors.csv --baseline 0.1",
                   "tail -n +1 -f pairs.csv | genbound retrain monitor - --alarm-only"},
      .run = watch};
}

}  // namespace genbound::cli
