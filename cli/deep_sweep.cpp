#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/experiment.hpp"
#include "deep/online.hpp"

namespace genbound::cli {
namespace {

ExitCode sweep(const Arguments& arguments) {
  if (!arguments.has("FILE")) fail("deep sweep needs an experiment file; see --help");
  return run_experiment(deep::read_experiment(arguments.text("FILE")), arguments);
}

}  // namespace

Command deep_sweep_command() {
  std::vector<ParameterSpec> settings = deep::train_parameters();
  for (ParameterSpec spec : deep::online_parameters()) {
    spec.meaning += ", in an online experiment";
    if (find_named(settings, spec.name) == nullptr) settings.push_back(spec);
  }
  return {
      .name = "sweep",
      .summary = "Run an experiment file's trainings, and correlate REF with test accuracy",
      .options = std::vector<Option>{{"FILE", "FILE.toml", "The experiment; flags override it"}} +
                 experiment_options(settings),
      .examples =
          {"genbound deep sweep experiments/small/demo.toml --out demo",
           "genbound deep sweep experiments/figure1-cifar10.toml --dry-run",
           "genbound deep sweep experiments/table1.toml --epochs 20 --set seed=1,2",
           "mpirun -n 4 genbound deep sweep experiments/table2.toml --data cifar --out table2"},
      .run = sweep};
}

}  // namespace genbound::cli
