#pragma once

#include "commands/run.hpp"
#include "measure/foreign/estimator_ref.hpp"

/// `ref` for a learner that a front end trains. The program has no such command.
namespace genbound::commands {

struct ForeignRefRequest : RunRequest {
  Count noise_repeats;
  /// An estimator's. A front end that computes the losses itself names them in `Trainee`.
  Text loss;

  Options options();
};

/// What is trained, and on what.
struct Trainee {
  /// The call as the user made it, which stands for a command line.
  std::string call;
  std::string name;
  TrainingLabels labels;
};

struct ForeignRefResult {
  Output output;
  LearnerRef ref;
};

/// `fit` computes the losses, which are called `loss_name`.
ForeignRefResult execute(const ForeignRefRequest& request, const Trainee& trainee,
                         const Fitter& fit, const std::string& loss_name, const Context& context);
ForeignRefResult execute(const ForeignRefRequest& request, const Trainee& trainee,
                         const ForeignEstimator& estimator, const Context& context);

}  // namespace genbound::commands
