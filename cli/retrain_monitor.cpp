#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/inputs.hpp"
#include "cli/retrain_output.hpp"
#include "commands/retrain/loss_stream.hpp"
#include "io/table/table_stream.hpp"
#include "theory/moments.hpp"
#include "theory/monitor.hpp"

namespace genbound::cli {
namespace {

LossStream stream_of(const Arguments& arguments) {
  arguments.exclude("--baseline", {"--deployed", "--candidate", "--reference"});
  arguments.exclude("--reference", {"--deployed", "--candidate"});
  const bool one_model = arguments.has("--baseline") || arguments.has("--reference");
  if (!one_model) arguments.require("--column", {"--baseline"});
  arguments.require("--match-case", {"--label"});
  arguments.exclude("--label", {"--correct", "--min", "--max"});
  arguments.exclude("--correct", {"--min", "--max"});
  const auto name = [&](const std::string& option, const std::string& usual) {
    return arguments.has(option) ? arguments.text(option) : usual;
  };
  const char* column = arguments.has("--label")     ? "prediction"
                       : arguments.has("--correct") ? "correct"
                                                    : "loss";
  const Domain real = Domain::from(-Domain::largest_real);
  return {.columns = one_model ? std::vector{name("--column", column)}
                               : std::vector{name("--deployed", "deployed"),
                                             name("--candidate", "candidate")},
          .range = {arguments.number("--min", 0, real), arguments.number("--max", 1, real)},
          .baseline = arguments.number("--baseline", 0, real),
          .margin = arguments.number("--margin", 0, real),
          .label = name("--label", ""),
          .correct = arguments.has("--correct"),
          .match_case = arguments.has("--match-case"),
          .skips_missing = arguments.has("--skip-missing")};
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

std::string source_name(const std::string& path) {
  return path == "-" ? "standard input" : path;
}

/// Warns, and adds to the result's `notes`.
void tell(const std::vector<std::string>& found, const std::string& source, Json& notes) {
  for (const std::string& note : found) {
    notes.push_back(fmt::format("{}: {}", source, note));
    warn(notes.back());
  }
}

Table whole_table(const std::string& path, const Arguments& arguments, Run& run, Json& notes) {
  Table table = Table::read(path, decimal_mark(arguments));
  run.add_input(table.fingerprint());
  tell(table.notes(), table.source(), notes);
  return table;
}

/// Ends the reading of one file: refuses it, or says what is in doubt.
void review(const LossReader& reader, const std::string& source, std::uint64_t rows,
            std::uint64_t skipped, Json& notes) {
  if (skipped == rows) fail("{}: every row's loss or label is missing", source);
  reader.require_shared_classes(source);
  std::vector<std::string> found = reader.notes();
  if (skipped > 0)
    found.push_back(
        fmt::format("skipped {} with a missing loss or label", counted(skipped, "row")));
  tell(found, source, notes);
}

/// Sets the baseline to a limit that the reference's true mean exceeds with at most this chance.
Json take_reference(LossStream& stream, double chance, const Arguments& arguments, Run& run,
                    Json& notes) {
  const Table table = whole_table(arguments.text("--reference"), arguments, run, notes);
  suggest_options(table, stream);
  LossReader reader(stream);
  std::vector<double> sample = reader.values(table);
  const std::size_t skipped = std::erase_if(sample, [](double z) { return std::isnan(z); });
  review(reader, table.source(), table.rows(), skipped, notes);
  stream.baseline = stream.in_loss_units(mean_upper_limit(sample, chance));
  if (stream.baseline + stream.margin >= stream.range.hi) {
    fail(
        "{}: its {} leave room for a mean loss of {}, and with --margin no loss could be over "
        "that; "
        "give a larger reference, or --baseline",
        table.source(), counted(sample.size(), "row"), brief(stream.baseline));
  }
  return {{"file", table.source()},
          {"rows", sample.size()},
          {"mean", stream.in_loss_units(Moments::of(sample).mean)},
          {"baseline", stream.baseline}};
}

void take(Monitor& monitor, double z) {
  std::isnan(z) ? monitor.skip() : monitor.add(z);
}

/// Reads rows as they arrive, and no more than it takes.
void feed_until_alarm(Monitor& monitor, const LossStream& stream, LossReader& reader,
                      const std::string& path, const Arguments& arguments, Json& notes) {
  const int descriptor = path == "-" ? STDIN_FILENO : open(path.c_str(), O_RDONLY);
  if (descriptor < 0) fail("cannot read {}: {}", path, std::generic_category().message(errno));
  TableStream pieces(descriptor, source_name(path), decimal_mark(arguments),
                     [&](const Table& table) { return stream.is_in(table); });
  while (const auto piece = monitor.alarm_row() ? std::nullopt : pieces.next()) {
    suggest_options(*piece, stream);
    constexpr std::size_t most_notes = 10;  // each piece may have its own
    if (notes.size() < most_notes) tell(piece->notes(), piece->source(), notes);
    for (const double z : reader.values(*piece)) {
      if (!monitor.alarm_row()) take(monitor, z);
    }
    // Two models that are both always wrong raise no alarm, and the stream may have no end.
    constexpr std::uint64_t rows_to_share_a_class = 1000;
    if (monitor.rows() - monitor.skipped_rows() >= rows_to_share_a_class)
      reader.require_shared_classes(source_name(path));
  }
}

ExitCode watch(const Arguments& arguments) {
  Run run("monitor", arguments);
  LossStream stream = stream_of(arguments);
  const std::string path = arguments.has("FILE") ? arguments.text("FILE") : "-";
  if (!arguments.has("FILE") && isatty(STDIN_FILENO) != 0)
    fail("retrain monitor needs a FILE, or - for standard input");
  const bool alarm_only = arguments.has("--alarm-only");
  const bool by_mean = arguments.choice("--test", {"change", "mean"}) == "mean";
  const double delta =
      arguments.number("--delta", 0.05, {.range = {1e-100, 1}, .open_above = true});

  // The reference and the test each get half of the δ/2 that false alarms may have.
  const bool has_reference = arguments.has("--reference");
  Json extras{{"test", by_mean ? "mean" : "change"}, {"notes", Json::array()}};
  if (has_reference) {
    if (arguments.text("--reference") == path) fail("--reference must not be the watched FILE");
    const Json reference = take_reference(stream, delta / 4, arguments, run, extras["notes"]);
    extras["reference"] = reference;
  }
  Monitor monitor({.null_mean = stream.null_mean(),
                   .delta = has_reference ? delta / 2 : delta,
                   .restart_every = static_cast<std::uint64_t>(
                       arguments.number("--restart-every", 0, Domain::counts(1, 1e15))),
                   .keeps_rows = !alarm_only,
                   .test = by_mean ? Monitor::Test::mean : Monitor::Test::change});

  LossReader reader(stream);
  std::vector<double> values;
  if (alarm_only) {
    feed_until_alarm(monitor, stream, reader, path, arguments, extras["notes"]);
    run.add_input(stable_hash(fmt::format("{} {}", monitor.rows(), monitor.log_wealth())));
  } else {
    const Table table = whole_table(path, arguments, run, extras["notes"]);
    suggest_options(table, stream);
    values = reader.values(table);
    for (const double z : values) take(monitor, z);
  }
  review(reader, source_name(path), monitor.rows(), monitor.skipped_rows(), extras["notes"]);
  run.start(!alarm_only || arguments.has("--out"));

  Json body = monitor_json(monitor, stream, values, delta);
  body.update(extras);
  run.finish(body, monitor_text(body));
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
                  {"--reference", "FILE",
                   "Or take the baseline from a sample of that model's rows"},
                  {"--column", "NAME", "That model's loss (default loss)"},
                  {"--deployed", "NAME",
                   "Without --baseline: the deployed model's loss (default deployed)"},
                  {"--candidate", "NAME", "and the candidate's (default candidate)"},
                  {"--label", "NAME", "The true class: the other columns are then predictions"},
                  case_option(),
                  {"--correct", "", "The columns are true or 1 for a right prediction"},
                  {"--skip-missing", "", "Skip the rows whose label or loss has not arrived"},
                  {"--test", "change|mean",
                   "Seek a rise from any row on (default), or from the first"},
                  {"--margin", "X", "The excess in mean loss that is tolerated (default 0)"},
                  {"--min", "X", "The smallest possible loss (default 0)"},
                  {"--max", "X", "The largest (default 1)"},
                  {"--delta", "X", "False alarms have at most half this chance (default 0.05)"},
                  {"--restart-every", "ROWS", "Start afresh so often, which helps --test mean"},
                  {"--alarm-only", "", "Stream in constant memory, and stop at the alarm"},
                  decimal_option(),
                  out_option(),
                  json_option()},
      .examples = {"genbound retrain monitor examples/errors.csv --baseline 0.1",
                   "tail -n +1 -f pairs.csv | genbound retrain monitor - --alarm-only"},
      .run = watch};
}

}  // namespace genbound::cli
