#pragma once

#include <optional>

/// How many samples it takes to tell that retraining has helped; docs/retrain.md has the formulas.
/// Each count is empty if none exists, or none within reach.
namespace genbound::planner {

struct Question {
  /// The points that the old model was trained on.
  double n;
  /// The gain in risk to detect.
  double epsilon;
  /// The chance of a false alarm, and that of detecting a true gain of ε.
  double delta = 0.05;
  double power = 0.8;
  /// r, the range of the loss, and q, the chance that the two models' losses differ.
  double range = 1;
  double disagreement = 1;
};

/// The part of the online paper's slack that no new data can remove: r√(L/2n).
double slack_floor(const Question& question, double log_term);
/// The new training points that bring r√(L/2n) + r√(L/2m) down to ε.
std::optional<double> new_training_samples(const Question& question, double log_term);

/// L for the paper's Corollary 1, and for its repair over a finite class.
double paper_log_term(const Question& question);
double finite_class_log_term(const Question& question, double log_hypotheses);

/// Fresh points, scored by both frozen models.
double hoeffding_samples(const Question& question);
std::optional<double> bernstein_samples(const Question& question);

/// The new model is better if the mean of old loss less new loss exceeds
/// `constant` + `per_deviation` · s, where s is the sample deviation of those differences.
struct DecisionRule {
  double constant;
  double per_deviation = 0;
};

/// The rules that those two counts are worked out for.
DecisionRule hoeffding_rule(const Question& question, double samples);
DecisionRule bernstein_rule(const Question& question, double samples);

struct SignTest {
  double samples;
  double power;
};

/// Beyond this many points on which the models differ, the sign test is not worked out.
inline constexpr double most_disagreements = 5e6;

/// The exact sign test, for a loss with two values.
std::optional<SignTest> sign_test(const Question& question);

}  // namespace genbound::planner
