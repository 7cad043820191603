#include "commands/retrain/monitor.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "commands/retrain/monitor_output.hpp"
#include "io/table/table_stream.hpp"
#include "theory/moments.hpp"

namespace genbound::commands {
namespace {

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

/// Warnings about the input, which the result keeps too.
struct Notes {
  const Context& context;
  Texts all;

  void add(const Texts& found, const std::string& source) {
    for (const std::string& note : found)
      context.warn(all.emplace_back(fmt::format("{}: {}", source, note)));
  }
};

Table whole_table(const std::string& path, const MonitorRequest& request, Run& run, Notes& notes) {
  Table table = read_table(path, request.reading, run);
  notes.add(table.notes(), table.source());
  return table;
}

/// Ends the reading of one file: refuses it, or says what is in doubt.
void review(const LossReader& reader, const std::string& source, std::uint64_t rows,
            std::uint64_t skipped, Notes& notes) {
  if (skipped == rows) fail("{}: every row's loss or label is missing", source);
  reader.require_shared_classes(source);
  std::vector<std::string> found = reader.notes();
  if (skipped > 0)
    found.push_back(
        fmt::format("skipped {} with a missing loss or label", counted(skipped, "row")));
  notes.add(found, source);
}

/// Sets the baseline to a limit that the reference's true mean exceeds with at most this chance.
Json take_reference(LossStream& stream, double chance, const MonitorRequest& request, Run& run,
                    Notes& notes) {
  const Table table = whole_table(request.reference.value(), request, run, notes);
  suggest_options(table, stream);
  LossReader reader(stream);
  std::vector<double> sample = reader.values(table);
  const std::size_t skipped = std::erase_if(sample, [](double z) { return std::isnan(z); });
  review(reader, table.source(), table.rows(), skipped, notes);
  stream.baseline = stream.in_loss_units(mean_upper_limit(sample, chance));
  if (stream.baseline + stream.margin >= stream.range.hi) {
    fail(
        "{}: its {} leave room for a mean loss of {}, and with --margin no loss could be over "
        "that; give a larger reference, or --baseline",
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
                      const std::string& path, const MonitorRequest& request, Notes& notes) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  if (path != "-" && !file)
    fail("cannot read {}: {}", path, std::generic_category().message(errno));
  TableStream pieces(file ? fileno(file.get()) : STDIN_FILENO, source_name(path),
                     request.reading.mark(),
                     [&](const Table& table) { return stream.is_in(table); });
  while (const auto piece = monitor.alarm_row() ? std::nullopt : pieces.next()) {
    stop_if_cancelled();
    suggest_options(*piece, stream);
    constexpr std::size_t most_notes = 10;  // each piece may have its own
    if (notes.all.size() < most_notes) notes.add(piece->notes(), piece->source());
    for (const double z : reader.values(*piece)) {
      if (!monitor.alarm_row()) take(monitor, z);
    }
    // Two models that are both always wrong raise no alarm, and the stream may have no end.
    constexpr std::uint64_t rows_to_share_a_class = 1000;
    if (monitor.rows() - monitor.skipped_rows() >= rows_to_share_a_class)
      reader.require_shared_classes(source_name(path));
  }
}

}  // namespace

Options MonitorRequest::options() {
  const Domain real = Domain::from(-Domain::largest_real);
  return Options{
      {"FILE", "FILE",
       "A table or JSON log with a row for each prediction, or - for standard input", &file},
      {.name = "--baseline",
       .value = "X",
       .help = "Watch one model, whose mean loss should be this",
       .field = &baseline,
       .domain = real,
       .excludes = {"--deployed", "--candidate", "--reference"}},
      {.name = "--reference",
       .value = "FILE",
       .help = "Or take the baseline from a sample of that model's rows",
       .field = &reference,
       .excludes = {"--deployed", "--candidate"}},
      {"--column", "NAME", "That model's loss (default loss)", &column},
      {"--deployed", "NAME", "Without --baseline: the deployed model's loss (default deployed)",
       &deployed},
      {"--candidate", "NAME", "and the candidate's (default candidate)", &candidate},
      {.name = "--label",
       .value = "NAME",
       .help = "The true class: the other columns are then predictions",
       .field = &label,
       .excludes = {"--correct", "--min", "--max"}},
      needing({reading.case_option()}, {"--label"})[0],
      {.name = "--correct",
       .help = "The columns are true or 1 for a right prediction",
       .field = &correct,
       .excludes = {"--min", "--max"}},
      {"--skip-missing", "", "Skip the rows whose label or loss has not arrived", &skip_missing},
      {"--test", "change|mean", "Seek a rise from any row on (default), or from the first", &test},
      {"--margin", "X", "The excess in mean loss that is tolerated (default 0)", &margin, real},
      {"--min", "X", "The smallest possible loss (default 0)", &min, real},
      {"--max", "X", "The largest (default 1)", &max, real},
      {"--delta", "X", "False alarms have at most half this chance (default 0.05)", &delta,
       Domain{.range = {1e-100, 1}, .open_above = true}},
      {"--restart-every", "ROWS", "Start afresh so often, which helps --test mean", &restart_every,
       Domain::counts(1, 1e15)},
      {"--alarm-only", "", "Stream in constant memory, and stop at the alarm", &alarm_only},
      reading.decimal_option(),
      out_option()};
}

LossStream MonitorRequest::stream() const {
  const bool one_model = baseline || reference;
  if (column && !one_model) fail("--column needs --baseline");
  const char* usual = label ? "prediction" : correct ? "correct" : "loss";
  return {.columns = one_model
                         ? Texts{column.value_or(usual)}
                         : Texts{deployed.value_or("deployed"), candidate.value_or("candidate")},
          .range = {min, max},
          .baseline = baseline.value_or(0),
          .margin = margin,
          .label = label.value_or(""),
          .correct = correct,
          .match_case = reading.match_case,
          .skips_missing = skip_missing};
}

Monitor MonitorRequest::monitor(const LossStream& watched) const {
  return Monitor({.null_mean = watched.null_mean(),
                  .delta = reference ? delta / 2 : delta,
                  .restart_every = restart_every.value_or(0),
                  .keeps_rows = !alarm_only,
                  .test = test == "mean" ? Monitor::Test::mean : Monitor::Test::change});
}

MonitorResult execute(const MonitorRequest& request, const Context& context) {
  Run run("monitor", request, in_words(request, {"retrain", "monitor"}), context);
  LossStream stream = request.stream();
  const std::string path = request.file.value_or("-");
  if (!request.file && isatty(STDIN_FILENO) != 0)
    fail("retrain monitor needs a FILE, or - for standard input");
  if (request.alarm_only && context.lent.tables.contains(path))
    fail("--alarm-only is for a file or a pipe, which it need not read to the end");
  if (request.reference == path) fail("--reference must not be the watched FILE");

  // The reference and the test each get half of the δ/2 that false alarms may have.
  Notes notes{context};
  const Json reference =
      request.reference ? take_reference(stream, request.delta / 4, request, run, notes) : Json();
  Monitor monitor = request.monitor(stream);

  LossReader reader(stream);
  std::vector<double> values;
  if (request.alarm_only) {
    feed_until_alarm(monitor, stream, reader, path, request, notes);
    run.add_input(stable_hash(fmt::format("{} {}", monitor.rows(), monitor.log_wealth())));
  } else {
    const Table table = whole_table(path, request, run, notes);
    suggest_options(table, stream);
    values = reader.values(table);
    for (const double z : values) take(monitor, z);
  }
  review(reader, source_name(path), monitor.rows(), monitor.skipped_rows(), notes);
  run.start(request.alarm_only ? Run::Saving::if_asked : Run::Saving::usually);

  Json body = monitor_json(monitor, stream, values, request.delta);
  body["test"] = request.test.value_or("change");
  body["notes"] = notes.all;
  if (request.reference) body["reference"] = reference;
  return {run.finish(body, monitor_text(body)), std::move(monitor)};
}

Command monitor_command() {
  return taking(
      MonitorRequest(),
      {.name = "monitor",
       .summary = "Watch a stream of losses, and say when to retrain",
       .examples = {"genbound retrain monitor examples/errors.csv --baseline 0.1",
                    "tail -n +1 -f pairs.csv | genbound retrain monitor - --alarm-only"}});
}

}  // namespace genbound::commands
