#pragma once

#include "commands/run.hpp"
#include "theory/planner.hpp"

namespace genbound::commands {

struct PlanRequest : RunRequest {
  /// These two must be given.
  std::optional<double> n;
  std::optional<double> epsilon;
  double delta = planner::Question().delta;
  double power = planner::Question().power;
  double range = planner::Question().range;
  double disagreement = planner::Question().disagreement;
  std::optional<double> log_hypotheses;

  Options options();
};

struct PlanResult {
  Output output;
  double guaranteed_samples;
  planner::DecisionRule rule;
};

PlanResult execute(const PlanRequest& request, const Context& context);
Command plan_command();

}  // namespace genbound::commands
