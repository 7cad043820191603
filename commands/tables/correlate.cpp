#include "commands/tables/correlate.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/files.hpp"
#include "io/table/row_filter.hpp"
#include "measure/scoring/scores_json.hpp"
#include "measure/scoring/scoring.hpp"
#include "reports/correlation_text.hpp"

namespace genbound::commands {
namespace {

struct Measure {
  std::string name;
  std::vector<double> values;
};

std::vector<std::size_t> columns_named(const std::vector<std::string>& values, const Table& table) {
  std::vector<std::size_t> columns;
  for (const std::string& name : column_names(values, table)) {
    const std::size_t column = table.column(name);
    if (std::count(columns.begin(), columns.end(), column) == 0) columns.push_back(column);
  }
  return columns;
}

/// --where may have met the same cells.
void add_note(Texts& notes, const std::string& note) {
  if (!note.empty() && std::count(notes.begin(), notes.end(), note) == 0) notes.push_back(note);
}

/// Every score rests on the target and the control, so text in them is an error.
std::vector<double> strict_column(const Table& table, std::size_t column, const RowNumbers& rows) {
  NumericColumn read = read_column(table, column, rows);
  if (read.text_cells > 0) fail("{}; leave such rows out with --where", read.first_text);
  if (std::all_of(read.values.begin(), read.values.end(), [](double x) { return std::isnan(x); })) {
    fail("{}: column '{}' has no value in the rows used", table.source(), table.names()[column]);
  }
  return std::move(read.values);
}

ScoringPlan plan_of(const CorrelateRequest& request, const Table& table, const RowNumbers& rows,
                    Texts& notes, Json& body) {
  const std::size_t target = table.column(request.target.value());
  ScoringPlan plan{.target = strict_column(table, target, rows), .seed = request.seed_or_default()};
  body["target"] = table.names()[target];
  if (request.control) {
    const std::size_t control = table.column(*request.control);
    if (control == target) fail("--control must be another column than --target");
    plan.control = strict_column(table, control, rows);
    body["control"] = table.names()[control];
  }
  for (const std::size_t column : columns_named(request.axes, table)) {
    const Categories categories = table.categories(column, request.reading.letter_case());
    add_note(notes, categories.note);
    std::vector<std::int32_t>& levels = plan.axes.emplace_back();
    for (const std::size_t row : rows) levels.push_back(categories.codes[row]);
    body["axes"].push_back(table.names()[column]);
  }
  plan.test_size = request.test_size;
  if (!plan.axes.empty()) body["test_size"] = json_number(plan.test_size);
  plan.resamples = request.resamples;
  return plan;
}

std::vector<Measure> measures_of(const CorrelateRequest& request, const Table& table,
                                 const RowNumbers& rows, Texts& notes, Json& body) {
  const std::vector<std::string>& names = table.names();
  const std::multiset<std::string_view> uses(names.begin(), names.end());
  std::vector<std::size_t> columns = columns_named(request.measures, table);
  const bool chosen = !columns.empty();
  if (!chosen) {
    columns.resize(names.size());
    std::iota(columns.begin(), columns.end(), 0);
    std::erase(columns, table.column(request.target.value()));
  }
  std::vector<Measure> measures;
  body["passed_over"] = Json::object();
  for (const std::size_t column : columns) {
    std::string name = names[column];
    const std::string reason = name.empty() ? "unnamed" : why_not_numeric(table, column);
    if (name.empty() || uses.count(name) > 1) {
      name = trim(fmt::format("{} (column {})", name, column + 1));
    }
    if (!reason.empty() && !chosen) {
      body["passed_over"][name] = reason;
      continue;
    }
    NumericColumn read = read_column(table, column, rows);
    if (read.text_cells > 0) add_note(notes, read.text_note());
    measures.push_back({name, std::move(read.values)});
  }
  if (measures.empty()) fail("{}: no column but the target holds numbers", table.source());
  return measures;
}

/// What the report plots: the leading measures, each on an even sample of its rows.
Json scatter_of(const std::vector<Measure>& measures, const ScoringPlan& plan, const Json& body) {
  constexpr std::size_t most_measures = 8;
  constexpr std::size_t most_points = 500;
  Json plots = Json::array();
  for (const std::string& name : measures_by_strength(body)) {
    if (plots.size() == most_measures || body["measures"][name]["kendall"].is_null()) break;
    const std::vector<double>& values = find_named(measures, name)->values;
    RowNumbers drawable;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::isfinite(values[row]) && std::isfinite(plan.target[row])) drawable.push_back(row);
    }
    Json plot{{"measure", name}};
    const std::size_t points = std::min(drawable.size(), most_points);
    for (std::size_t point = 0; point < points; ++point) {
      const std::size_t row = drawable[point * drawable.size() / points];
      plot["values"].push_back(values[row]);
      plot["targets"].push_back(plan.target[row]);
    }
    if (points > 0) plots.push_back(std::move(plot));
  }
  return plots;
}

}  // namespace

Options CorrelateRequest::options() {
  const auto is_condition = [](const std::string& word) {
    return word.find_first_of("=<>") != std::string::npos && !present(word);
  };
  return Options{
             {"TABLE", "FILE", "A table with a row for each run", &table},
             {"--target", "COLUMN", "What the other columns should predict", &target},
             {.name = "--where",
              .value = "COLUMN=VALUE",
              .help = "Use only these rows; != < <= > >= work too",
              .field = &where,
              .adopts = is_condition},
             {"--measures", "COLUMN,...", "Score only these columns (default: all with numbers)",
              &measures},
             {"--control", "COLUMN", "Add the partial correlation, given this column", &control},
             {"--axes", "COLUMN,...",
              "The hyperparameters: adds granulated Kendall, mutual information and sign-error",
              &axes},
             {.name = "--test-size",
              .value = "N",
              .help = "Examples in the test set, for the sign-error (default 10000)",
              .field = &test_size,
              .domain = Domain::counts(1, 1e12),
              .needs = {"--axes"}},
             {"--resamples", "N", "For the bootstrap (default 2000, and down to 200 for many rows)",
              &resamples, Domain::counts(40, 1e6)},
             reading.case_option(),
             reading.decimal_option()} +
         run_options();
}

CorrelateResult execute(const CorrelateRequest& request, const Context& context) {
  if (!request.table) fail("correlate needs a table of runs; see --help");
  if (!request.target) fail("correlate needs --target, the column to predict");
  Run run("correlate", request, in_words(request, {"correlate"}), context);
  const Table table = load_table(*request.table, request.reading, run);
  std::vector<std::string> notes = table.notes();
  const RowNumbers rows = select_rows(table, request.where, &notes, request.reading.letter_case());
  Json body{{"file", table.source()},
            {"table_rows", table.rows()},
            {"where", request.where},
            {"rows", rows.size()},
            {"notes", notes}};
  const ScoringPlan plan = plan_of(request, table, rows, notes, body);
  const std::vector<Measure> measures = measures_of(request, table, rows, notes, body);
  for (std::size_t n = table.notes().size(); n < notes.size(); ++n) context.warn(notes[n]);
  body["notes"] = notes;

  run.start();
  CorrelateResult result;
  for (const auto& [name, values] : measures) {
    context.sink()("scoring", static_cast<double>(result.measures.size()) /
                                  static_cast<double>(measures.size()));
    result.measures.push_back({name, score_measure(values, plan)});
    put_measure(body, name, result.measures.back().scores);
  }
  body["scatter"] = scatter_of(measures, plan, body);
  std::string text = wrapped(correlation_summary(body)) + '\n' + correlation_table(body) + '\n';
  for (const std::string& note : correlation_notes(body)) text += wrapped(note);
  result.output = run.finish(body, text);
  return result;
}

Command correlate_command() {
  return taking(
      CorrelateRequest(),
      {.name = "correlate",
       .summary = "Score how well each column of a table of runs predicts a target",
       .examples = {"genbound correlate runs.csv --target test_accuracy --control train_loss",
                    "genbound correlate runs.csv --target gap --axes lr,batch,model",
                    "genbound correlate runs.csv --target test_accuracy --where lr=0.01 "
                    "--where 'test_accuracy>=0.4'"}});
}

}  // namespace genbound::commands
