// The `linear` simulator: its parameters, quantities and constants.

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sim/linear/problem.hpp"
#include "sim/rounding.hpp"
#include "sim/runner.hpp"
#include "sim/simulator.hpp"

namespace genbound {
namespace linear {
namespace {

/// The b of k* = min{k : r_k(Σ) ≥ bn}.
constexpr double rank_factor = 2;

struct Ranks {
  double norm;
  double trace;
  double k_star;
};

Ranks effective_ranks(const Problem& p) {
  // Eigenvalues with their multiplicities. Among equal ones r_k falls, so the first decides.
  std::vector<std::pair<double, double>> levels{{p.lambda_tail, static_cast<double>(p.d - p.k())}};
  for (const double variance : p.leading) levels.emplace_back(variance, 1);
  std::sort(levels.begin(), levels.end());
  Ranks ranks{.norm = levels.back().first, .trace = 0, .k_star = infinity};
  auto k = static_cast<double>(p.d);
  for (const auto& [variance, count] : levels) {
    ranks.trace += variance * count;
    k -= count;
    const double needed = rank_factor * static_cast<double>(p.n) * (1 - 1e-12);
    if (variance > 0 && ranks.trace >= needed * variance) ranks.k_star = k;
  }
  return ranks;
}

Problem make_problem(const Parameters& given, const Population* table, bool iterate) {
  Problem p{.n = given.count("n"),
            .d = given.count("d"),
            .steps = given.count("steps"),
            .eta = given.number("eta"),
            .noise = given.number("noise"),
            .lambda_tail = 0,
            .spikes = 1};
  if (table != nullptr) {
    if (p.n >= p.d) {
      fail<NotApplicable>("linear needs n below the table's {}, and n is {}",
                          counted(p.d, "feature"), p.n);
    }
    p.table = &table->narrow_regression(given.number("radius"));
    p.d = p.table->d;
    p.leading = p.table->variances;
    p.optimum = p.table->optimum;
  } else {
    p.spikes = given.count("spikes");
    if (p.d < p.spikes + p.n) {
      fail("linear needs d − spikes ≥ n, but d={}, spikes={} and n={}", p.d, p.spikes, p.n);
    }
    if (given.number("radius") != 1) fail("linear takes radius only with --data");
  }
  const auto n = static_cast<double>(p.n);
  const auto width = static_cast<double>(iterate || table != nullptr ? p.d : p.spikes);
  const bool tridiagonal = !iterate && table == nullptr && p.spikes == 1;
  require_thread_memory(tridiagonal ? 500 * n : 48 * n * (n + width),
                        fmt::format("a run with n={} and d={}", p.n, p.d));
  if (table == nullptr) {
    p.leading.assign(p.spikes, given.number("spike"));
    p.lambda_tail = given.number("tail") / static_cast<double>(p.d - p.spikes);
    p.optimum.resize(p.spikes);
    p.optimum[0] = given.number("signal");
  }
  return p;
}

class Linear : public SimulationOf<Outcome> {
 public:
  Linear(const Parameters& given, const Population* table)
      : SimulationOf(given),
        iterate_(given.choice("iterate") == "on"),
        p_(make_problem(given, table, iterate_)) {
    define_quantities();
    define_constants();
    define_rounding();
  }

  double cost() const override {
    const auto n = static_cast<double>(p_.n);
    if (is_tridiagonal()) return 300 + 40 * n + 2 * n * n;
    const auto width = static_cast<double>(is_explicit() ? p_.d : p_.k());
    const double updates = iterate_ ? static_cast<double>(p_.steps) * (60 + n * n * 0.6) : 0;
    return 2000 + n * n * (50 + n + width / 3) + 4 * n * width + updates;
  }

  void run(StreamKey key, Trials& out) const override {
    SpectralFilter filter(p_);
    Spectrum spectrum(p_);
    const auto record = [&](const Outcome& o, std::size_t row) {
      store(o, out, row, !std::isfinite(o.gap + o.excess_drawn));
    };
    if (is_tridiagonal()) {
      TridiagonalSampler sampler(p_);
      for (std::size_t start = 0; start < out.count(); start += group_size) {
        Draws draws(key, out.first() + start);
        sampler.draw_group(draws);
        for (std::size_t l = 0; l < std::min(group_size, out.count() - start); ++l) {
          sampler.extract(l, draws, spectrum);
          record(filter.score(spectrum), start + l);
        }
      }
      return;
    }
    for (std::size_t row = 0; row < out.count(); ++row) {
      Draws draws(key, out.first() + row);
      if (!is_explicit()) draw_bartlett(p_, draws, spectrum);
      record(is_explicit() ? run_explicit(p_, iterate_, draws, filter) : filter.score(spectrum),
             row);
    }
  }

 private:
  bool is_explicit() const { return iterate_ || p_.table != nullptr; }
  bool is_tridiagonal() const { return !is_explicit() && p_.k() == 1; }

  void define_quantities() {
    const Interval fit{-infinity, 1};
    const Interval loss = non_negative;
    define(&Outcome::excess, {"excess", "excess risk, averaged over the noise", loss});
    define(&Outcome::excess_sig, {"excess_sig", "the same on the signal labels", loss});
    define(&Outcome::excess_noi, {"excess_noi", "the same on the noise labels", loss});
    define(&Outcome::train_loss, {"train_loss", "final training loss on the data", loss});
    define(&Outcome::train_noi, {"train_noi", "the same on the noise labels: s²·mean q²", loss});
    define(&Outcome::test_loss, {"test_loss", "excess + s²", loss});
    define(&Outcome::gap, {"gap", "test_loss − train_loss"});
    define(&Outcome::fit_sig, {"fit_sig", "1 − final/initial training loss, on the signal", fit});
    define(&Outcome::fit_noi, {"fit_noi", "the same on the noise: 1 − mean q²", fit});
    define(&Outcome::ref_alpha, {"ref_alpha", "REF Complexity T = fit_noi/fit_sig"});
    define(&Outcome::ref_beta, {"ref_beta", "REF Complexity of Algorithm 1", loss});
    define(&Outcome::ref_beta_limit, {"ref_beta_limit", "its limit as t grows", loss});
    define(&Outcome::filter_sq, {"filter_sq", "mean (1 − q)², where q = (1 − ημ)^t", loss});
    define(&Outcome::mu_min, {"mu_min", "the least eigenvalue μ of XXᵀ/n", loss});
    define(&Outcome::mu_max, {"mu_max", "the largest", loss});
    define(&Outcome::head, {"head", "the spikes' part of the trace in Eq. 80", loss});
    define(&Outcome::excess_drawn, {"excess_drawn", "excess risk for one draw of the noise", loss});
    define(&Outcome::excess_noi_drawn, {"excess_noi_drawn", "the same on the noise labels", loss});
    define(&Outcome::train_noi_drawn, {"train_noi_drawn", "that run's final training loss", loss});
    define(&Outcome::fit_noi_drawn, {"fit_noi_drawn", "that run's 1 − final/initial loss", fit});
    define(&Outcome::gd_excess, {"gd_excess", "excess_drawn, by making the updates", loss});
    define(&Outcome::gd_excess_sig, {"gd_excess_sig", "excess_sig, likewise", loss});
    define(&Outcome::gd_excess_noi, {"gd_excess_noi", "excess_noi_drawn, likewise", loss});
    define(&Outcome::gd_train_noi, {"gd_train_noi", "train_noi_drawn, likewise", loss});
    define(&Outcome::gd_error, {"gd_error", "relative distance from the spectral formula", loss});

    if (!iterate_) {
      mark_undefined({"gd_excess", "gd_excess_sig", "gd_excess_noi", "gd_train_noi", "gd_error"},
                     "needs iterate=on");
    }
    if (p_.steps == 0) mark_undefined({"ref_alpha"}, "it is 0/0 before the first step");
    if (p_.noise == 0) mark_undefined({"fit_noi_drawn"}, "without noise the initial loss is 0");
    if (squared_signal([](double) { return 1; }) == 0) {
      mark_undefined({"fit_sig", "ref_alpha"}, "without signal the initial loss is 0");
      if (p_.noise == 0) mark_undefined({"ref_beta", "ref_beta_limit"}, "the labels are all 0");
    }
  }

  template <class Weight>
  double squared_signal(Weight weight) const {
    double total = 0;
    for (std::size_t j = 0; j < p_.k(); ++j) {
      total += weight(p_.leading[j]) * p_.optimum[j] * p_.optimum[j];
    }
    return total;
  }

  /// A table's constants are measured, and the synthetic law's have formulas.
  void define_constants() {
    using Given = const ExactParameters&;
    const auto define_constant = [&](const char* name, const char* meaning, double measured,
                                     const Formula& formula) {
      if (p_.table) {
        add_constant({name, meaning, measured});
      } else {
        add_constant(name, meaning, formula);
      }
    };
    const auto tail = [](Given g) { return g("tail") / (g("d") - g("spikes")); };
    const auto norm = [=](Given g) { return real::max(g("spike"), tail(g)); };
    const auto trace = [](Given g) { return g("spikes") * g("spike") + g("tail"); };
    const Ranks ranks = effective_ranks(p_);
    add_constant({"k_star", "the least k whose effective rank r_k is at least 2n", ranks.k_star});
    define_constant("r0", "the effective rank tr Σ/‖Σ‖", ranks.trace / ranks.norm,
                    [=](Given g) { return trace(g) / norm(g); });
    define_constant("cov_norm", "‖Σ‖", ranks.norm, norm);
    define_constant("cov_trace", "tr Σ", ranks.trace, trace);
    const char* outside = "the variance outside the spikes";
    if (p_.table) {
      add_constant(
          {"lambda_tail", outside, undefined, undefined, "a table's spectrum has no flat tail"});
    } else {
      add_constant("lambda_tail", outside, tail);
    }
    define_constant("optimum_norm", "‖θ*‖", std::sqrt(squared_signal([](double) { return 1; })),
                    [](Given g) { return real::abs(g("signal")); });
    define_constant("excess_zero", "the excess risk of θ = 0", signal_loss(),
                    [](Given g) { return g("spike") * real::pow(g("signal"), 2); });
  }

  double signal_loss() const {
    return squared_signal([](double variance) { return variance; });
  }

  /// Sums and differences are off by a small part of what they start from.
  void define_rounding() {
    const double part = rounding_after(p_.steps);
    const auto in_units = [&](std::initializer_list<std::string_view> names, double unit) {
      set_rounding(names, {part, part * unit});
    };
    const double noise = p_.noise * p_.noise + underflow_of({&p_.noise, 1});
    const double signal = signal_loss() + underflow_of(p_.optimum);
    in_units({"excess", "train_loss", "test_loss", "gap", "excess_drawn", "gd_excess"},
             signal + noise);
    in_units({"excess_sig", "gd_excess_sig"}, signal);
    in_units({"excess_noi", "excess_noi_drawn", "gd_excess_noi", "gd_train_noi"}, noise);
    // These are sums of squares of such differences, so they are known far closer to 0.
    set_rounding({"train_noi", "train_noi_drawn"}, {1e-8 + part, 1e-20 * noise});
    in_units({"fit_sig", "fit_noi", "fit_noi_drawn", "ref_alpha", "ref_beta", "ref_beta_limit",
              "filter_sq", "head", "gd_error"},
             1);
    in_units({"mu_min", "mu_max"}, effective_ranks(p_).trace);
  }

  bool iterate_;
  Problem p_;
};

}  // namespace
}  // namespace linear

Simulator linear_simulator() {
  const Domain variance = Domain::from(1e-30);
  return {
      .name = "linear",
      .summary = "gradient descent on overparameterised linear regression (Theorem 4.7)",
      .default_trials = 1000,
      .parameters =
          {{"n", 64.0, Domain::counts(1, 2e9), "training points"},
           {"d", 1024.0, Domain::counts(2, 1e15), "features", true},
           {"steps", 256.0, Domain::counts(0, 1e15), "updates, t"},
           {"eta", 0.25, Domain::above(0), "step size η"},
           {"spikes", 1.0, Domain::counts(1, 1e9), "k, the number of leading features", true},
           {"spike", 1.0, variance, "the variance of each", true},
           {"tail", 1.0, variance, "the total variance of the others", true},
           {"signal", 1.0, Domain::from(-Domain::largest_real), "θ* = signal·e₁", true},
           {"noise", 1.0, Domain::from(0), "s, the label noise's standard deviation", true},
           {"radius", 1.0, Domain::from(1e-30), "with --data: the largest norm of a row"},
           {"iterate", "off", Domain::one_of({"off", "on"}), "also make the t updates one by one"}},
      .create =
          [](const Parameters& given, const Population* table) {
            return std::make_unique<linear::Linear>(given, table);
          },
      .table_parameters = regression_parameters};
}

}  // namespace genbound
