// The `online` simulator: its parameters, quantities and constants.

#include "io/error.hpp"
#include "sim/online/trial.hpp"
#include "sim/simulator.hpp"
#include "theory/hoeffding.hpp"
#include "theory/tolerance.hpp"

namespace genbound {
namespace online {
namespace {

struct Outcome {
  double risk_old, risk_new, clean_old, clean_new, emp_old, emp_new, gap, holdout_gain;
  double p_old, p_new, p_joint, p_theorem, p_corollary, p_holdout;
};

Sizes sizes_of(const Parameters& given) {
  const double added = given.number("steps") * given.number("batch");
  if (given.number("n") + added > 2e9) {
    fail("n + steps × batch is {}; it may be at most 2e9", given.number("n") + added);
  }
  return {given.count("n"), static_cast<std::size_t>(added), given.count("holdout")};
}

class Online : public SimulationOf<Outcome> {
 public:
  Online(const Parameters& given, const Classification* table)
      : name_(given.choice("learner")),

        sizes_(sizes_of(given)),
        epsilon_(given.number("epsilon")),
        world_(table == nullptr ? World::synthetic(given.count("cells"), given.count("classes"),
                                                   given.number("noise"))
                                : World::from_table(*table, given.number("noise"))) {
    if (name_ != "least-squares") {
      learner_ = make_learner(name_, world_, table);
    } else if (world_.classes != 2) {
      fail<NotApplicable>("the least-squares learner needs 2 classes, not {}", world_.classes);
    }
    define_quantities();
    define_constants(given.number("delta"), given.number("delta2"));
  }

  double cost() const override {
    const auto points =
        static_cast<double>(sizes_.n + sizes_.added + (learner_ ? 0 : sizes_.holdout));
    const auto slots = static_cast<double>(world_.rows_in_slot.size());
    return 400 + points * (world_.noise > 0 ? 2 : 1.3) +
           (learner_ ? slots / 2 + 2 * learner_->cost : 2 * slots);
  }

  void run(StreamKey key, Trials& out) const override {
    const auto run_all = [&](auto trial) {
      for (std::size_t row = 0; row < out.count(); ++row) {
        Draws draws(key, out.first() + row);
        store(outcome_of(trial.run(draws)), out, row);
      }
    };
    if (learner_) {
      run_all(ClassifierTrial(world_, *learner_, sizes_));
    } else {
      run_all(LeastSquaresTrial(world_, sizes_));
    }
  }

  bool enumerate(const Enumeration& request) const override {
    if (!world_.is_synthetic) return false;
    constexpr std::size_t batch = 500;
    Trials outcomes(quantities().size(), 0, batch);
    std::vector<double> probabilities;
    const auto visit = [&](const Risks& old_model, const Risks& new_model, double probability) {
      store(outcome_of({old_model, new_model, 0}), outcomes, probabilities.size());
      probabilities.push_back(probability);
      if (probabilities.size() < batch) return;
      request.receive(outcomes, probabilities);
      probabilities.clear();
    };
    if (!enumerate_risks(name_, world_, static_cast<std::int64_t>(sizes_.n),
                         static_cast<std::int64_t>(sizes_.added), request, visit)) {
      return false;
    }
    request.receive(outcomes, probabilities);
    return true;
  }

 private:
  Outcome outcome_of(const Comparison& c) const {
    const auto under = [](double a, double b) { return clearly_less(a, b) ? 1.0 : 0.0; };
    const double change = std::abs(c.old_model.risk - c.new_model.risk);
    Outcome o{.risk_old = c.old_model.risk,
              .risk_new = c.new_model.risk,
              .clean_old = c.old_model.clean,
              .clean_new = c.new_model.clean,
              .emp_old = c.old_model.empirical,
              .emp_new = c.new_model.empirical,
              .gap = change - std::abs(c.old_model.empirical - c.new_model.empirical),
              .holdout_gain = c.holdout_gain};
    o.p_old = under(std::abs(o.risk_old - o.emp_old), epsilon_);
    o.p_new = under(std::abs(o.risk_new - o.emp_new), epsilon_);
    o.p_joint = o.p_old * o.p_new;
    o.p_theorem = under(o.gap, 2 * epsilon_);
    o.p_corollary = under(o.gap, slack_corollary_);
    o.p_holdout = under(change - std::abs(c.holdout_gain), slack_holdout_);
    return o;
  }

  void define_quantities() {
    const Interval unit = unit_interval;
    define(&Outcome::risk_old, {"risk_old", "the old model's true risk R", unit});
    define(&Outcome::risk_new, {"risk_new", "the new model's", unit});
    define(&Outcome::clean_old, {"clean_old", "the old model's risk on clean labels", unit});
    define(&Outcome::clean_new, {"clean_new", "the new model's", unit});
    define(&Outcome::emp_old, {"emp_old", "the old model's training risk, on n points", unit});
    define(&Outcome::emp_new, {"emp_new", "the new model's, on m points", unit});
    define(&Outcome::gap, {"gap", "G = |risk_old − risk_new| − |emp_old − emp_new|", {-1, 1}});
    define(&Outcome::holdout_gain, {"holdout_gain", "D: old − new loss on fresh points", {-1, 1}});
    define(&Outcome::p_old, {"p_old", "|risk_old − emp_old| < ε", unit, true});
    define(&Outcome::p_new, {"p_new", "|risk_new − emp_new| < ε", unit, true});
    define(&Outcome::p_joint, {"p_joint", "both", unit, true});
    define(&Outcome::p_theorem, {"p_theorem", "G < 2ε", unit, true});
    define(&Outcome::p_corollary, {"p_corollary", "G < slack_corollary", unit, true});
    define(&Outcome::p_holdout,
           {"p_holdout", "|risk_old − risk_new| − |D| < slack_holdout", unit, true});
  }

  void define_constants(double delta, double delta2) {
    const auto n = static_cast<double>(sizes_.n);
    const auto m = static_cast<double>(sizes_.n + sizes_.added);
    const double u_n = std::exp(hoeffding::log_tail(n, epsilon_));
    const double u_m = std::exp(hoeffding::log_tail(m, epsilon_));
    double log_hypotheses = infinity;
    if (learner_) log_hypotheses = learner_->log_hypotheses;
    const double any_hypothesis =
        std::min(1.0, std::exp(log_hypotheses + hoeffding::log_tail(n, epsilon_)));
    // The corollaries print δ in both roots.
    slack_corollary_ = hoeffding::deviation(n, delta) + hoeffding::deviation(m, delta);
    slack_holdout_ = hoeffding::paired_deviation(static_cast<double>(sizes_.holdout), delta);

    const auto neither = [&](std::string name, std::string meaning, double u, double v) {
      add_constant({std::move(name), std::move(meaning), (1 - u) * (1 - v), u + v - u * v});
    };
    neither("rhs_theorem1", "(1 − u_n)(1 − u_m), with u_k = 2 exp(−2kε²)", u_n, u_m);
    neither("rhs_theorem2", "(1 − u_m)²", u_m, u_m);
    neither("rhs_corollary", "(1 − δ)(1 − δ′)", delta, delta2);
    neither("rhs_finite", "max(0, 1 − |H|·u_n)", any_hypothesis, 0);
    add_constant({"slack_corollary", "√(ln(2/δ)/2n) + √(ln(2/δ)/2m)", slack_corollary_});
    add_constant({"slack_holdout", "√(2 ln(1/δ)/holdout)", slack_holdout_});
    add_constant({"m", "n + steps·batch, the new model's training points", m});
    add_constant({"log_hypotheses", "ln |H|", log_hypotheses});
  }

  std::string name_;

  Sizes sizes_;
  double epsilon_;
  World world_;
  /// Empty for least squares, which is no classifier.
  std::optional<Learner> learner_;
  double slack_corollary_ = 0;
  double slack_holdout_ = 0;
};

}  // namespace
}  // namespace online

Simulator online_simulator() {
  const Domain size = Domain::counts(1, 2e9);
  return {
      .name = "online",
      .summary = "empirical risk minimisation before and after more data arrives",
      .default_trials = 10000,
      .parameters = {{"learner", "table",
                      Domain::one_of({"fixed", "table", "threshold", "least-squares"}),
                      "the class H"},
                     {"cells", 1000.0, Domain::counts(1, 1e12), "K, the values that x takes", true},
                     {"classes", 2.0, Domain::counts(2, 1e6), "C", true},
                     {"noise", 0.0, Domain::from(0, 1), "the chance that a label is changed"},
                     {"n", 1000.0, size, "the old model's training points"},
                     {"batch", 1000.0, size, "N, the points in a micro-batch"},
                     {"steps", 1.0, size, "B, the micro-batches that the new model adds"},
                     {"epsilon", 0.05, Domain::from(1e-9), "ε of Theorems 1 and 2"},
                     {"delta", 0.05, Domain::between(0, 1), "δ of the corollaries"},
                     {"delta2", "delta", Domain::between(0, 1), "δ′ of the corollaries"},
                     {"holdout", 1000.0, size, "fresh points that score both models"}},
      .create =
          [](const Parameters& given, const Population* table) {
            return std::make_unique<online::Online>(
                given, table != nullptr ? &table->classification() : nullptr);
          },
      .table_parameters =
          [](const Population& table) {
            const Classification& law = table.classification();
            return Parameters{{{"cells", static_cast<double>(law.cells)},
                               {"classes", static_cast<double>(law.classes)}}};
          }};
}

}  // namespace genbound
