#include "cli/ref.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/inputs.hpp"

namespace genbound::cli {
namespace {

ExitCode run_ref(const Arguments& arguments) {
  for (const Option& option : log_options())
    arguments.require(option.name, {"--signal", "--noise"});
  arguments.exclude("--signal", names_of(table_options()));
  if (arguments.has("--signal")) return ref_of_logs(arguments);
  if (arguments.list("FILE").size() != 1 || !arguments.has("--target")) {
    fail("ref needs one FILE and --target, or --signal and --noise; see --help");
  }
  return ref_of_table(arguments);
}

}  // namespace

Command ref_command() {
  const std::vector<Option> file = {{"FILE", "FILE", "A table to train on", true},
                                    decimal_option()};
  return {.name = "ref",
          .summary = "Measure REF Complexity on a table, or from the logs of your own trainings",
          .options = file + table_options() + log_options() + run_options(),
          .examples = {"genbound ref penguins.csv --target sex",
                       "genbound ref wine.csv --target quality --model linear --model mlp:64,64 "
                       "--lr 0.01,0.001 --holdout 0.2",
                       "genbound ref --signal real/metrics.csv --noise random1/metrics.csv "
                       "random2/metrics.csv"},
          .run = run_ref};
}

}  // namespace genbound::cli
