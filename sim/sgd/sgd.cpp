// The `sgd` and `sgld` simulators: their parameters, quantities and constants.

#include <numeric>

#include "base/error.hpp"
#include "base/machine.hpp"
#include "sim/rounding.hpp"
#include "sim/runner.hpp"
#include "sim/sgd/problem.hpp"
#include "sim/simulator.hpp"

namespace genbound {
namespace sgd {
namespace {

/// λ_k ∝ k^−decay with Σλ_k = R², and θ* = signal·e₁.
void set_synthetic_law(Problem& p, double decay, double signal) {
  if (std::holds_alternative<Cosine>(p.loss) && p.noise >= std::numbers::pi / 2) {
    fail("noise is {}, but the cosine loss needs it under π/2, or θ* is no optimum", p.noise);
  }
  p.scales.resize(p.d);
  for (std::size_t k = 0; k < p.d; ++k) p.scales[k] = std::pow(static_cast<double>(k + 1), -decay);
  const double total = std::accumulate(p.scales.rbegin(), p.scales.rend(), 0.0);
  for (double& scale : p.scales) scale = p.radius * std::sqrt(scale / total);
  p.optimum.resize(p.d);
  p.optimum[0] = signal;
}

void set_table_law(Problem& p, const Regression& table) {
  p.table = &table;
  p.optimum = p.table->optimum;
  for (const double variance : p.table->variances) p.scales.push_back(std::sqrt(variance));
}

Kernel cheaper_kernel(const Problem& p, bool has_table) {
  const Kernel direct = direct_kernel(p);
  const Kernel gram = gram_kernel(p);
  // With few coordinates two runs can meet exactly, which the Gram form would blur.
  const bool gram_applies = p.sigma == 0 && !has_table && p.d >= 32;
  return gram_applies && gram.cost < direct.cost ? gram : direct;
}

/// Holds the true value of a number that took a few operations on doubles.
Interval computed(double x) {
  return std::isinf(x) ? Interval::point(x) : Interval::around(x, 1e-14 * x);
}

class Sgd : public SimulationOf<Outcome> {
 public:
  Sgd(const Parameters& given, const Population* table)
      : SimulationOf(given),
        p_{.loss = loss_named(given.choice("loss"), given.number("huber")),
           .n = given.count("n"),
           .d = table != nullptr ? table->cheapest_regression(given.number("radius")).d
                                 : given.count("d"),
           .steps = given.count("steps"),
           .eta = given.number("eta"),
           .sigma = given.find("sigma") != nullptr ? given.number("sigma") : 0,
           .radius = given.number("radius"),
           .noise = given.number("noise"),
           .test_points = given.count("test"),
           .probes = given.count("probes")},
        kernel_(cheaper_kernel(p_, table != nullptr)) {
    require_thread_memory(kernel_.bytes, fmt::format("a run with n={} and d={}", p_.n, p_.d));
    if (table != nullptr) {
      set_table_law(p_, table->cheapest_regression(p_.radius));
    } else {
      set_synthetic_law(p_, given.number("decay"), given.number("signal"));
    }
    optimal_risk_ = optimal_risk(p_);
    describe();
  }

  double cost() const override {
    double scoring = 0;
    if (p_.table && p_.table->sparse) {
      scoring = static_cast<double>(20 * p_.table->rows + 2 * p_.table->stored_values());
    } else if (!std::holds_alternative<Squared>(p_.loss)) {
      const std::size_t points = p_.table ? p_.table->rows : p_.test_points;
      const bool closed_form = !p_.table && std::holds_alternative<Cosine>(p_.loss);
      if (!closed_form)
        scoring = static_cast<double>(points) * (20 + static_cast<double>(p_.d) / 2);
    }
    return 200 + kernel_.cost + scoring;
  }

  void run(StreamKey key, Trials& out) const override {
    kernel_.run(p_, key, out.first(), out.count(),
                [&](std::size_t row, const Trajectory& trajectory, Draws& draws) {
                  const Outcome o = score(p_, optimal_risk_, trajectory, draws);
                  store(o, out, row, !std::isfinite(o.gap + o.excess_sig + o.gap_noi));
                });
  }

  ClosedForms closed_forms(const ExactParameters& given) const override {
    return sgd::closed_forms(p_, given);
  }

 private:
  double largest_noise_loss() const {
    double largest = phi(p_.loss, p_.noise);
    for (const double residual : p_.table->residuals)
      largest = std::max(largest, phi(p_.loss, residual));
    return largest;
  }

  double excess_of_zero() const {
    Draws unused({}, 0);
    return excess_risks(p_, {p_.optimum, p_.optimum, p_.optimum}, unused)[on_data];
  }

  /// Returns c₃.
  double define_initial_losses() {
    const char* c3 = "the limit on the noise run's initial loss";
    const char* excess_zero = "the excess risk of θ = 0";
    if (p_.table) {
      add_constant({"c3", c3, largest_noise_loss()});
      add_constant({"excess_zero", excess_zero, excess_of_zero()});
      return largest_noise_loss();
    }
    const double limit = add_constant("c3", c3, [this](const ExactParameters& given) {
      return exact_loss(p_.loss, given("noise"), given);
    });
    add_constant("excess_zero", excess_zero, [this](const ExactParameters& given) {
      const Real error = given("signal") * given("radius") / real::sqrt(harmonic_sum(p_, given, 1));
      const auto loss = [&](const Real& r) { return exact_loss(p_.loss, r, given); };
      const Real s = given("noise");
      return (loss(error - s) + loss(error + s)) / 2 - loss(s);
    });
    return limit;
  }

  void describe() {
    using Given = const ExactParameters&;
    const bool cosine = std::holds_alternative<Cosine>(p_.loss);
    const bool huber = std::holds_alternative<Huber>(p_.loss);
    const double loss_limit = cosine ? 2 : infinity;
    add_constant("M", "the smoothness of the loss in θ",
                 [](Given g) { return real::pow(g("radius"), 2); });
    const double lipschitz = add_constant("L", "its Lipschitz constant", [=](Given g) {
      return g("radius") * (huber ? g("huber") : Real::decimal(cosine ? 1 : infinity));
    });
    add_constant({"C", "its upper limit", loss_limit});
    add_constant({"convex", "1 if it is convex", cosine ? 0.0 : 1.0});
    const double c3 = define_initial_losses();

    define_quantities({0, loss_limit},
                      {0, interval::pow(computed(lipschitz), Interval::point(2)).hi}, c3);
    define_rounding(c3);
    add_ratio({"ref_alpha", "REF Complexity T of Eq. 17", "fit_noi", "fit_sig"});
    add_ratio({"ref_beta", "REF Complexity of Algorithm 1", "fit_data", "fit_noi", true});

    const bool no_signal =
        std::all_of(p_.optimum.begin(), p_.optimum.end(), [](double x) { return x == 0; });
    if (no_signal) mark_undefined({"fit_sig"}, "without signal the initial loss is 0");
    if (p_.noise == 0) mark_undefined({"fit_noi"}, "without noise the initial loss is 0");
    if (no_signal && p_.noise == 0) mark_undefined({"fit_data"}, "the initial loss is 0");
  }

  void define_quantities(Interval loss, Interval gradient, double c3) {
    const auto steps = Interval::point(static_cast<double>(p_.steps));
    // On a table, a residual beyond π/2 lets the cosine risk fall under that of θ*.
    Interval excess = p_.table && loss.bounded() ? loss - loss : loss;
    if (!p_.table && loss.bounded()) excess.hi = computed(loss.hi * std::cos(p_.noise)).hi;
    const Interval fit{-infinity, 1};
    const Interval initial = p_.table ? Interval{0, computed(c3).hi} : computed(c3);
    const auto fit_from = [&](double initial_loss) {
      const bool known = !p_.table && initial_loss > 0;
      return known ? Interval::point(1) - loss / computed(initial_loss) : fit;
    };
    const Interval noise_fit = fit_from(c3);
    const Interval signal_fit =
        p_.table ? fit : fit_from(phi(p_.loss, p_.optimum[0] * p_.scales[0]));

    define(&Outcome::excess, {"excess", "excess risk after training on the data", excess});
    define(&Outcome::excess_sig, {"excess_sig", "the same on the signal labels", loss});
    define(&Outcome::excess_noi, {"excess_noi", "the same on the noise labels", excess});
    define(&Outcome::train_loss, {"train_loss", "final training loss on the data", loss});
    define(&Outcome::test_loss, {"test_loss", "true risk on the data", loss});
    define(&Outcome::gap, {"gap", "test_loss − train_loss", loss - loss});
    define(&Outcome::gap_noi, {"gap_noi", "the same on the noise labels", loss - loss});
    define(&Outcome::fit_data, {"fit_data", "1 − final/initial training loss, on the data", fit});
    define(&Outcome::fit_sig, {"fit_sig", "the same on the signal labels", signal_fit});
    define(&Outcome::fit_noi, {"fit_noi", "the same on the noise labels", noise_fit});
    // Without Gaussians θ moves at most tηL, so a Lipschitz loss changes by at most tηL².
    const double reach = p_.sigma == 0 ? (steps * gradient).hi * p_.eta : infinity;
    define(&Outcome::drop_noi,
           {"drop_noi", "Δ: the noise run's fall in loss", initial - loss, false, "", reach});
    define(&Outcome::grad_sum, {"grad_sum", "S: Σ over steps of G = mean ‖∇ℓ‖²", steps * gradient});
    define(&Outcome::var_sum, {"var_sum", "V: Σ over steps of v = G − ‖∇Lₙ‖²", steps * gradient});
    define(&Outcome::loss_sq_sum, {"loss_sq_sum", "Σ over steps of mean ℓ²", steps * loss * loss});
    define(&Outcome::grad_last, {"grad_last", "G at the last iterate", gradient});
    define(&Outcome::var_last, {"var_last", "v at the last iterate", gradient});
    define(&Outcome::var_max,
           {"var_max", "the largest v at step 0 and the probed steps", gradient});
    define(
        &Outcome::max_expansion,
        {"max_expansion", "the most that a step on a shared point grows ‖θ − θ′‖", non_negative});
    define(&Outcome::stability, {"stability", "‖θ − θ′‖², with one point redrawn", non_negative});
  }

  /// E[(x·θ*)²]
  double mean_squared_signal() const {
    double total = 0;
    if (p_.table && p_.table->sparse) {
      for (const double label : p_.table->sparse_predictions(p_.optimum)) total += label * label;
      return total / static_cast<double>(p_.table->rows);
    }
    for (std::size_t k = 0; k < p_.d; ++k) total += std::pow(p_.scales[k] * p_.optimum[k], 2);
    return total;
  }

  /// Sums and differences are off by a small part of the losses that they start from.
  void define_rounding(double c3) {
    const auto steps = static_cast<double>(p_.steps);
    const double part = rounding_after(p_.steps);
    const double m = p_.radius * p_.radius;
    const double diffusion = m * p_.sigma * p_.sigma + underflow_of({&p_.sigma, 1});
    const double signal = diffusion + mean_squared_signal() + underflow_of(p_.optimum);
    const double noise = c3 + diffusion + underflow_of({&p_.noise, 1});
    const auto in_units = [&](std::initializer_list<std::string_view> names, double unit) {
      set_rounding(names, {part, part * unit});
    };
    in_units({"excess", "train_loss", "test_loss", "gap"}, signal + noise);
    in_units({"excess_noi", "gap_noi", "drop_noi"}, noise);
    in_units({"fit_data", "fit_sig", "fit_noi", "max_expansion"}, 1);
    in_units({"grad_last", "var_last", "var_max"}, m * noise);
    in_units({"grad_sum", "var_sum"}, steps * m * noise);
    in_units({"loss_sq_sum"}, steps * noise * noise);
    in_units({"stability"}, noise / m);
    // This is the square of such a difference, so it is known far closer to 0.
    set_rounding({"excess_sig"}, {1e3 * part, 1e-9 * part * signal});
  }

  Problem p_;
  Kernel kernel_;
  double optimal_risk_ = 0;
};

Simulator with_defaults(std::string name, std::string summary, const Parameters& defaults) {
  std::vector<ParameterSpec> parameters = {
      {"loss", "squared", Domain::one_of({"squared", "huber", "cosine"}), "φ, in ℓ = φ(x·θ − y)"},
      {"n", 64.0, Domain::counts(1, 2e9), "training points"},
      {"d", 256.0, Domain::counts(1, 1e12), "features", true},
      {"steps", 256.0, Domain::counts(0, 1e12), "updates, t"},
      {"eta", 0.05, Domain::above(0), "step size η"},
      {"sigma", 0.0, Domain::from(0), "σ: a step adds (σ/√2)·N(0, I)"},
      {"radius", 1.0, Domain::from(1e-30), "R, the norm of x"},
      {"decay", 1.0, Domain::from(0, 100), "feature k has variance ∝ k^−decay", true},
      {"signal", 2.0, Domain::from(-Domain::largest_real), "θ* = signal·e₁", true},
      {"noise", 0.5, Domain::from(0), "s: label noise is ±s", true},
      {"huber", 0.25, Domain::above(0), "h, where Huber's loss turns linear"},
      {"test", 64.0, Domain::counts(1, 1e9), "fresh points for Huber's risk"},
      {"probes", 16.0, Domain::counts(1, 1e7), "steps at which all gradients are measured"}};
  for (ParameterSpec& spec : parameters) {
    if (const Value* value = defaults.find(spec.name)) spec.fallback = *value;
  }
  if (defaults.find("sigma") == nullptr) {
    std::erase_if(parameters, [](const ParameterSpec& spec) { return spec.name == "sigma"; });
  }
  return {.name = std::move(name),
          .summary = std::move(summary),
          .default_trials = 1000,
          .parameters = std::move(parameters),
          .create = [](const Parameters& given,
                       const Population* table) { return std::make_unique<Sgd>(given, table); },
          .table_parameters = regression_parameters};
}

}  // namespace
}  // namespace sgd

Simulator sgd_simulator() {
  return sgd::with_defaults("sgd", "SGD on data, signal and noise labels (Theorem 4.4)", {});
}

Simulator sgld_simulator() {
  return sgd::with_defaults("sgld", "SGD with Gaussian noise in each step (Theorem 4.6)",
                            {{{"loss", "cosine"},
                              {"n", 16.0},
                              {"d", 4.0},
                              {"steps", 2000.0},
                              {"eta", 0.0002},
                              {"sigma", 0.005},
                              {"signal", 1.0},
                              {"noise", 1.0}}});
}

}  // namespace genbound
