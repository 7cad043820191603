#include "base/error.hpp"
#include "cli/experiment.hpp"
#include "deep/online.hpp"

namespace genbound::cli {
namespace {

ExitCode online(const Arguments& arguments) {
  arguments.exclude("--parts", {"--micro-batch"});
  if (!arguments.has("FILE")) {
    return run_experiment({.online = true, .title = "Micro-batch online training"}, arguments);
  }
  const deep::Experiment experiment = deep::read_experiment(arguments.text("FILE"));
  if (!experiment.online) {
    fail(R"({} does not say kind = "online"; add that, or run it with deep sweep)",
         arguments.text("FILE"));
  }
  return run_experiment(experiment, arguments);
}

}  // namespace

Command deep_online_command() {
  return {
      .name = "online",
      .summary = "Train again after each micro-batch of new images, and measure the gap G",
      .options = std::vector<Option>{{"FILE", "FILE.toml", "An online experiment (optional)"}} +
                 experiment_options(deep::online_parameters()),
      .examples = {"genbound deep online --dataset fashion-mnist --model resnet8 --train-size 2000 "
                   "--epochs 2 --batch 32 --lr 0.001 --parts 2,4",
                   "genbound deep online experiments/online.toml --data cifar --out online"},
      .run = online};
}

}  // namespace genbound::cli
