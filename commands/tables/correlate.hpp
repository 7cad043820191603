#pragma once

#include "commands/inputs.hpp"
#include "measure/scoring/scoring.hpp"

namespace genbound::commands {

struct CorrelateRequest : RunRequest {
  Text table;
  Text target;
  Texts where;
  Texts measures;
  Text control;
  Texts axes;
  double test_size = ScoringPlan().test_size;
  Count resamples;
  Reading reading;

  Options options();
};

struct CorrelateResult {
  struct Scored {
    std::string name;
    MeasureScores scores;
  };

  Output output;
  std::vector<Scored> measures;
};

CorrelateResult execute(const CorrelateRequest& request, const Context& context);
Command correlate_command();

}  // namespace genbound::commands
