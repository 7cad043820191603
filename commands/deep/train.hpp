#pragma once

#include "commands/deep/inputs.hpp"
#include "deep/record.hpp"

namespace genbound::commands {

struct TrainRequest : ImagesRequest {
  Options options();
};

struct TrainResult {
  Output output;
  deep::TrainingRecord record;
  /// The training on the real labels, and then those on random ones.
  std::vector<deep::History> histories;
};

TrainResult execute(const TrainRequest& request, const Context& context);
Command deep_train_command();

}  // namespace genbound::commands
