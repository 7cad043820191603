#include "commands/tables/ref.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace genbound::commands {

Options RefRequest::options() {
  const Options of_tables = training.options();
  Options of_logs = needing(logs.options(), {"--signal", "--noise"});
  find_named(of_logs, "--signal")->excludes = names_of(of_tables);
  return Options{{"FILE", "FILE", "A table to train on", &files},
                 training.columns.reading.decimal_option()} +
         of_tables + of_logs + run_options();
}

RefResult execute(const RefRequest& request, const Context& context) {
  Run run("ref", request, in_words(request, {"ref"}), context);
  if (request.logs.signal) return ref_of_logs(request, run);
  if (request.files.size() != 1 || !request.training.columns.target)
    fail("ref needs one FILE and --target, or --signal and --noise; see --help");
  return ref_of_table(request, run);
}

Command ref_command() {
  return taking(
      RefRequest(),
      {.name = "ref",
       .summary = "Measure REF Complexity on a table, or from the logs of your own trainings",
       .examples = {"genbound ref penguins.csv --target sex",
                    "genbound ref wine.csv --target quality --model linear --model mlp:64,64 "
                    "--lr 0.01,0.001 --holdout 0.2",
                    "genbound ref --signal real/metrics.csv --noise random1/metrics.csv "
                    "random2/metrics.csv"}});
}

}  // namespace genbound::commands
