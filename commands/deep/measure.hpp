#pragma once

#include "commands/deep/inputs.hpp"
#include "deep/measure.hpp"

namespace genbound::commands {

struct MeasureRequest : ImagesRequest {
  Text checkpoint;

  Options options();
};

struct MeasureResult {
  Output output;
  std::vector<deep::Measure> measures;
};

MeasureResult execute(const MeasureRequest& request, const Context& context);
Command deep_measure_command();

}  // namespace genbound::commands
