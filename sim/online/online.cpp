// The `online` simulator: its parameters, quantities and constants.

#include <numeric>

#include "base/error.hpp"
#include "sim/online/oracle.hpp"
#include "sim/simulator.hpp"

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

/// u_k = 2 exp(−2kε²) bounds the chance that a mean of k losses is off by ε.
Real tail(const Real& k, const ExactParameters& given) {
  return 2 * real::exp(-2 * k * real::pow(given("epsilon"), 2));
}

Real new_size(const ExactParameters& given) {
  return given("n") + given("steps") * given("batch");
}

/// The corollaries print δ in both roots.
Real slack_corollary(const ExactParameters& given) {
  const Real half_log = real::log(2 / given("delta")) / 2;
  return real::sqrt(half_log / given("n")) + real::sqrt(half_log / new_size(given));
}

Real slack_holdout(const ExactParameters& given) {
  return real::sqrt(2 * real::log(1 / given("delta")) / given("holdout"));
}

/// The least common multiple of two denominators; 0 if either is, or if it is too large to use.
double common_denominator(double a, double b) {
  if (!(a * b > 0 && std::max(a, b) < 1e15)) return 0;
  return a / static_cast<double>(std::gcd(std::llround(a), std::llround(b))) * b;
}

/// The power of ten that makes x a whole number, or 0.
double decimal_denominator(double x) {
  for (std::int64_t power = 1; power <= 1'000'000'000'000; power *= 10) {
    const auto scale = static_cast<double>(power);
    if (std::round(x * scale) / scale == x) return scale;
  }
  return 0;
}

class Online : public SimulationOf<Outcome> {
 public:
  Online(const Parameters& given, const Classification* table)
      : SimulationOf(given),
        name_(given.choice("learner")),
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
    define_rounding();
    define_constants();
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

  ClosedForms closed_forms(const ExactParameters& given) const override {
    if (name_ != "fixed") return {};
    const Real noise = given("noise");
    return {{"risk_old", noise}, {"risk_new", noise}, {"emp_old", noise}, {"emp_new", noise}};
  }

  bool lists_outcomes() const override { return true; }

  std::optional<Listed> list_outcomes(const Listing& request) const override {
    if (!world_.is_synthetic) return {};
    std::vector<std::pair<std::size_t, ExactQuantity>> wanted;
    for (auto& [name, quantity] : exact_quantities(request.given)) {
      if (request.needs({name})) wanted.emplace_back(column_of(name), std::move(quantity));
    }
    std::vector<Real> outcome(quantities().size());
    const auto visit = [&](const ExactRisks& a, const ExactRisks& b, const Real& probability) {
      for (const auto& [column, quantity] : wanted) outcome[column] = quantity(a, b);
      request.receive(outcome, probability);
    };
    auto listed = list_risks(name_, world_, sizes_, request, visit);
    if (listed) {
      listed->smooth =
          (name_ == "fixed" || world_.noise == 0) &&
          !request.needs({"gap", "p_old", "p_new", "p_joint", "p_theorem", "p_corollary"});
    }
    return listed;
  }

 private:
  /// Of the old model's risks and the new one's.
  using ExactQuantity = std::function<Real(const ExactRisks&, const ExactRisks&)>;

  /// As `outcome_of`, where the two models agree on the holdout.
  static std::map<std::string_view, ExactQuantity> exact_quantities(const ExactParameters& given) {
    using R = const ExactRisks&;
    const Real epsilon = given("epsilon");
    const auto under = [](const Real& a, const Real& b) {
      return real::truth(order(a, b), {.below = true});
    };
    const auto close = [=](R r) { return under(real::abs(r.risk - r.empirical), epsilon); };
    const auto gap = [](R a, R b) {
      return real::abs(a.risk - b.risk) - real::abs(a.empirical - b.empirical);
    };
    const auto gap_under = [=](const Real& slack) {
      return [=](R a, R b) { return under(gap(a, b), slack); };
    };
    return {{"risk_old", [](R a, R) { return a.risk; }},
            {"risk_new", [](R, R b) { return b.risk; }},
            {"clean_old", [](R a, R) { return a.clean; }},
            {"clean_new", [](R, R b) { return b.clean; }},
            {"emp_old", [](R a, R) { return a.empirical; }},
            {"emp_new", [](R, R b) { return b.empirical; }},
            {"gap", gap},
            {"holdout_gain", [](R, R) { return Real(0); }},
            {"p_old", [=](R a, R) { return close(a); }},
            {"p_new", [=](R, R b) { return close(b); }},
            {"p_joint", [=](R a, R b) { return close(a) * close(b); }},
            {"p_theorem", gap_under(2 * epsilon)},
            {"p_corollary", gap_under(slack_corollary(given))},
            {"p_holdout", [](R, R) { return Real(1); }}};
  }

  Outcome outcome_of(const Comparison& c) const {
    // Risks lie on lattices, so true ties are common, and must not be decided by rounding.
    const auto under = [this](double a, double b) { return a < b - rounding_ ? 1.0 : 0.0; };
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

  /// Under 0-1 loss each risk is a fraction with a known denominator. Squared losses are long sums.
  void define_rounding() {
    rounding_ = 0x1p-48 + (learner_ ? 0 : 0x1p-52 * static_cast<double>(world_.cells));
    const auto lattice = [&](std::initializer_list<std::string_view> names, double denominator) {
      set_rounding(names, {.absolute = rounding_, .denominator = learner_ ? denominator : 0});
    };
    const auto n = static_cast<double>(sizes_.n);
    const auto m = static_cast<double>(sizes_.n + sizes_.added);
    const double of_risk =
        world_.rows() * decimal_denominator(world_.noise) * static_cast<double>(world_.classes - 1);
    lattice({"risk_old", "risk_new"}, of_risk);
    lattice({"clean_old", "clean_new"}, world_.rows());
    lattice({"emp_old"}, n);
    lattice({"emp_new"}, m);
    lattice({"gap"}, common_denominator(of_risk, common_denominator(n, m)));
    lattice({"holdout_gain"}, static_cast<double>(sizes_.holdout));
  }

  void define_constants() {
    using Given = const ExactParameters&;
    const auto log_hypotheses = [this](Given) {
      if (!learner_) return Real::decimal(infinity);
      return Real::decimal(learner_->hypotheses.exponent) *
             real::log(Real::decimal(learner_->hypotheses.base));
    };
    add_constant("rhs_theorem1", "(1 − u_n)(1 − u_m), with u_k = 2 exp(−2kε²)",
                 [](Given g) { return (1 - tail(g("n"), g)) * (1 - tail(new_size(g), g)); });
    add_constant("rhs_theorem2", "(1 − u_m)²",
                 [](Given g) { return real::pow(1 - tail(new_size(g), g), 2); });
    add_constant("rhs_corollary", "(1 − δ)(1 − δ′)",
                 [](Given g) { return (1 - g("delta")) * (1 - g("delta2")); });
    add_constant("rhs_finite", "max(0, 1 − |H|·u_n)", [=](Given g) {
      return real::max(0, 1 - real::exp(log_hypotheses(g)) * tail(g("n"), g));
    });
    slack_corollary_ =
        add_constant("slack_corollary", "√(ln(2/δ)/2n) + √(ln(2/δ)/2m)", slack_corollary);
    slack_holdout_ = add_constant("slack_holdout", "√(2 ln(1/δ)/holdout)", slack_holdout);
    add_constant("m", "n + steps·batch, the new model's training points", new_size);
    add_constant("log_hypotheses", "ln |H|", log_hypotheses);
  }

  std::string name_;
  Sizes sizes_;
  double epsilon_;
  World world_;
  /// Empty for least squares, which is no classifier.
  std::optional<Learner> learner_;
  double rounding_ = 0;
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
