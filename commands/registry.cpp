#include "commands/claims/claims.hpp"
#include "commands/claims/falsify.hpp"
#include "commands/claims/verify.hpp"
#include "commands/command.hpp"
#include "commands/deep/fetch.hpp"
#include "commands/deep/measure.hpp"
#include "commands/deep/selftest.hpp"
#include "commands/deep/sweep.hpp"
#include "commands/deep/train.hpp"
#include "commands/doctor.hpp"
#include "commands/report.hpp"
#include "commands/retrain/monitor.hpp"
#include "commands/retrain/plan.hpp"
#include "commands/simulate.hpp"
#include "commands/tables/correlate.hpp"
#include "commands/tables/ref.hpp"

namespace genbound::commands {

Command program_command() {
  const Command retrain{.name = "retrain",
                        .summary = "Decide when a deployed model should be retrained",
                        .examples = {"genbound retrain plan --n 25000 --epsilon 0.015",
                                     "genbound retrain monitor examples/errors.csv --baseline 0.1"},
                        .subcommands = {plan_command(), monitor_command()}};
  const Command deep{
      .name = "deep",
      .summary = "Train image classifiers, and measure how well they will generalize",
      .examples = {"genbound deep train --dataset fashion-mnist --model resnet8 --epochs 2",
                   "genbound deep sweep experiments/small/demo.toml --out demo"},
      .subcommands = {deep_train_command(), deep_sweep_command(), deep_online_command(),
                      deep_measure_command(), deep_fetch_command(), deep_selftest_command()}};
  return {.name = "genbound",
          .summary =
              "Runs generalization bounds: simulates the learner, checks the "
              "assumptions, and gives a verdict or a counterexample.",
          .examples = {"genbound verify", "genbound falsify online.theorem-1",
                       "genbound verify --help"},
          .subcommands = {claims_command(), simulate_command(), verify_command(), falsify_command(),
                          report_command(), ref_command(), correlate_command(), retrain, deep,
                          doctor_command()}};
}

}  // namespace genbound::commands
