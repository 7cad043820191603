#include "commands/retrain/plan.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace genbound::commands {
namespace {

planner::Question question_of(const PlanRequest& request) {
  if (!request.n || !request.epsilon)
    fail("retrain plan needs {}; see --help", request.n ? "--epsilon" : "--n");
  planner::Question q{.n = *request.n, .epsilon = *request.epsilon};
  q.delta = request.delta;
  q.power = request.power;
  q.range = request.range;
  q.disagreement = request.disagreement;
  if (q.epsilon > q.disagreement * q.range * (1 + 1e-12)) {
    fail("--epsilon is {}, but the gain can be at most --disagreement × --range = {}", q.epsilon,
         brief(q.disagreement * q.range));
  }
  return q;
}

std::string rule_text(const planner::DecisionRule& rule) {
  std::string start =
      fmt::format("the mean of old loss less new loss is above {}", brief(rule.constant));
  if (rule.per_deviation == 0) return start;
  return fmt::format("{} + {}·s, where s is the standard deviation of those differences", start,
                     brief(rule.per_deviation));
}

/// The answers, as JSON fields and as the rows of two tables.
class Answers {
 public:
  explicit Answers(Json& json) : json_(json) {}
  void add(const std::string& key, std::optional<double> count, const std::string& reason,
           const std::string& meaning) {
    put_number(json_, key, count.value_or(undefined), reason);
    json_["answers"].push_back({{"field", key}, {"meaning", meaning}});
    rows_.push_back({"", count ? exact_text(*count) : "none",
                     count ? meaning : fmt::format("{} ({})", meaning, reason)});
  }

  std::string take_table() { return aligned(std::exchange(rows_, {})); }

 private:
  Json& json_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace

Options PlanRequest::options() {
  return {
      {"--n", "N", "The points that the old model was trained on (required)", &n,
       Domain::counts(1, 1e15)},
      {"--epsilon", "X", "The gain in mean loss to detect (required)", &epsilon,
       Domain::from(1e-30)},
      {"--delta", "X", "The chance of a false alarm (default 0.05)", &delta,
       Domain{.range = {1e-300, 1}, .open_above = true}},
      {"--power", "X", "The chance of detecting a true gain (default 0.8)", &power,
       Domain::between(0, 1)},
      {"--range", "X", "The largest loss less the smallest (default 1)", &range, Domain::above(0)},
      {"--disagreement", "X", "The chance that the two models' losses differ (default 1)",
       &disagreement, Domain{.range = unit_interval, .open_below = true}},
      {"--log-hypotheses", "X", "ln |H|, if the model comes from a finite class", &log_hypotheses,
       Domain::from(0)},
      out_option()};
}

PlanResult execute(const PlanRequest& request, const Context& context) {
  Run run("plan", request, in_words(request, {"retrain", "plan"}), context);
  const planner::Question q = question_of(request);
  run.start(Run::Saving::if_asked);

  Json body;
  Answers answers(body);
  const double hoeffding = planner::hoeffding_samples(q);
  const auto bernstein = planner::bernstein_samples(q);
  const auto sign = planner::sign_test(q);
  const double fewest = std::min(hoeffding, bernstein.value_or(infinity));
  const bool by_hoeffding = fewest == hoeffding;
  const planner::DecisionRule rule =
      by_hoeffding ? planner::hoeffding_rule(q, fewest) : planner::bernstein_rule(q, fewest);
  const std::string finding = fmt::format(
      "Guaranteed: score both frozen models on {} fresh samples, look once, and take the new model "
      "only if {}. That detects a true gain of {} with probability at least {}, and raises a false "
      "alarm with probability at most {}.",
      exact_text(fewest), rule_text(rule), q.epsilon, q.power, q.delta);
  body = {{"finding", finding},
          {"guaranteed_samples", json_number(fewest)},
          {"decision_rule",
           {{"test", by_hoeffding ? "hoeffding" : "bernstein"},
            {"constant", rule.constant},
            {"per_deviation", rule.per_deviation}}},
          {"params",
           {{"n", json_number(q.n)},
            {"epsilon", q.epsilon},
            {"delta", q.delta},
            {"power", q.power},
            {"range", q.range},
            {"disagreement", q.disagreement}}}};

  answers.add("hoeffding_samples", hoeffding, "",
              "fresh samples by Hoeffding's test, for any bounded loss");
  answers.add("bernstein_samples", bernstein, "too many to count",
              "fresh samples by the empirical Bernstein test, likewise");
  const std::string too_many = "too many to work out exactly";
  answers.add("binomial_samples", sign ? std::optional(sign->samples) : std::nullopt, too_many,
              "fresh samples by the exact sign test, for a right-or-wrong loss only");
  body["sign_test_rule"] = fmt::format(
      "By the sign test, take the new model only if it wins c of the j samples on which the two "
      "differ, and j fair coins show at least c heads with probability at most {}.",
      q.delta);
  put_number(body, "binomial_power", sign ? sign->power : undefined, too_many);
  std::string text = wrapped(finding) + '\n' + answers.take_table() + '\n' +
                     wrapped(body["sign_test_rule"]) +
                     "\nFrom the training loss alone, without fresh samples:\n";

  const auto add_training = [&](const std::string& key, double log_term,
                                const std::string& meaning) {
    answers.add(
        key, planner::new_training_samples(q, log_term),
        fmt::format("its slack never falls under {}", brief(planner::slack_floor(q, log_term))),
        meaning);
  };
  if (request.log_hypotheses) {
    add_training("finite_class_new_samples",
                 planner::finite_class_log_term(q, *request.log_hypotheses),
                 "new training samples; then a fall of over ε in training loss shows a gain");
  }
  add_training("paper_new_samples", planner::paper_log_term(q),
               "new training samples by the paper's Corollary 1, which is false: not a guarantee");
  body["paper_floor"] = planner::slack_floor(q, planner::paper_log_term(q));
  return {run.finish(body, text + answers.take_table()), fewest, rule};
}

Command plan_command() {
  return taking(
      PlanRequest(),
      {.name = "plan",
       .summary = "How many samples it takes to tell that a new model is better",
       .examples = {"genbound retrain plan --n 25000 --epsilon 0.015 --disagreement 0.1"}});
}

}  // namespace genbound::commands
