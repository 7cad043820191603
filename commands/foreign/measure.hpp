#pragma once

#include "commands/deep/measure.hpp"
#include "deep/measures/foreign_classifier.hpp"

/// `deep measure` for a network that a front end runs. The program has no such command.
namespace genbound::commands {

struct ForeignMeasureRequest : RunRequest {
  Text measures;
  Text loss;
  Count batch;
  std::vector<double> epoch_losses;

  Options options();
};

/// What a front end knows of its network, beside how to run it.
struct NetworkFacts {
  /// The call as the user made it, which stands for a command line.
  std::string call;
  /// Of the model, and of its examples.
  std::string name;
  std::string data_name;
  /// A result's `device`, with `name`, `software` and `precision`.
  Json device;
  /// For each measure that does not apply to this network, why.
  std::map<std::string, std::string> inapplicable;
  /// What to know before comparing its measures with another's. Each is a warning too.
  Texts notes;
};

/// Weights or logits that are not finite are an InputError.
MeasureResult execute(const ForeignMeasureRequest& request, const deep::ForeignNetwork& network,
                      const NetworkFacts& facts, const Context& context);

}  // namespace genbound::commands
