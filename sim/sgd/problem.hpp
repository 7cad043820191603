#pragma once

#include <functional>

#include "base/random.hpp"
#include "sim/sgd/loss.hpp"
#include "sim/simulation.hpp"
#include "sim/table/population.hpp"

namespace genbound::sgd {

/// SGD, or with sigma > 0 SGLD, on a linear predictor:
///   θ ← θ − η φ′(x_I·θ − y_I) x_I + (σ/√2) N(0, I),  I uniform on the sample.
struct Problem {
  Loss loss;
  std::size_t n;
  std::size_t d;
  std::size_t steps;
  double eta;
  double sigma;
  double radius;
  /// s. Without a table the noise is ±s.
  double noise;
  std::size_t test_points;
  std::size_t probes;
  /// √λ_k. Without a table, x_k = ±√λ_k.
  std::vector<double> scales;
  /// θ*
  std::vector<double> optimum;
  const Regression* table = nullptr;

  /// Sums over the steps are stratified: the steps are cut into stretches, and one step drawn
  /// from each is measured exactly. With no more steps than probes, every step is.
  std::size_t stretches() const { return std::min(probes, steps); }
  std::size_t stretch_start(std::size_t stretch) const { return stretch * steps / stretches(); }

  /// Two runs closer than this (squared) differ only by rounding.
  double least_distance() const { return 1e-18 * noise * noise / (radius * radius); }
};

/// A trial trains four times, with shared indices and Gaussians. Each run is followed as
/// v = θ − its optimum, so its residual is x·v − ε, with ε = 0 on the signal.
enum Run : std::size_t {
  on_data,
  on_signal,
  on_noise,
  /// The noise labels again, with point 0 redrawn.
  on_neighbour,
};
inline constexpr std::size_t runs = 4;
inline constexpr std::size_t scored_runs = 3;
using PerRun = std::array<double, runs>;

/// The noise run's gradients at one step, over the whole sample.
struct Probe {
  double gradient;  // G_j = mean ‖∇ℓ‖²
  double variance;  // v_j = G_j − ‖∇L_n‖²
  double loss_squared;

  /// From Σ‖∇ℓ‖², ‖Σ∇ℓ‖² and Σℓ² over n points.
  static Probe from_sums(std::size_t points, double squares, double total, double losses) {
    const auto n = static_cast<double>(points);
    return {squares / n, std::max(squares / n - total / (n * n), 0.0), losses / n};
  }
};

/// NaN marks what is not known.
struct Outcome {
  double excess = undefined, excess_sig = undefined, excess_noi = undefined;
  double train_loss = undefined, test_loss = undefined, gap = undefined, gap_noi = undefined;
  double fit_data = undefined, fit_sig = undefined, fit_noi = undefined, drop_noi = undefined;
  double grad_sum = undefined, var_sum = undefined, loss_sq_sum = undefined;
  double grad_last = undefined, var_last = undefined, var_max = undefined;
  double max_expansion = undefined, stability = undefined;
};

/// What a kernel measures in one trial.
struct Trajectory {
  std::array<double, scored_runs> initial_loss{};
  std::array<double, scored_runs> final_loss{};
  std::array<std::vector<double>, scored_runs> v;
  Probe first{};
  Probe last{};
  /// One for each stretch.
  std::vector<Probe> probes;
  double expansion_squared = 0;
  double stability = 0;
};

/// What a step on a shared point x adds to ‖θ − θ′‖². It is taken from the two runs' slopes and
/// residuals, so that rounding cannot turn a contraction into an expansion.
inline double distance_change(double eta, double slope_gap, double residual_gap,
                              double squared_norm) {
  const double move = eta * slope_gap;
  return move * (move * squared_norm - 2 * residual_gap);
}

/// The risk of the optimum: φ(s).
double optimal_risk(const Problem& problem);
/// The excess risk of each v. Huber loss without a table uses fresh points from `draws`.
std::array<double, scored_runs> excess_risks(const Problem& problem,
                                             const std::array<std::vector<double>, scored_runs>& v,
                                             Draws& draws);
Outcome score(const Problem& problem, double optimal_risk, const Trajectory& trajectory,
              Draws& draws);

/// Closed forms: squared loss with d = 1 or t = 1, and cosine loss with d = t = 1.
ClosedForms closed_forms(const Problem& problem, const ExactParameters& given);
/// Σ (λ_k/λ₁)^power. Unless it is short or plain, it comes from the doubles.
Real harmonic_sum(const Problem& problem, const ExactParameters& given, int power);
/// φ(r) and φ′(r).
Real exact_loss(const Loss& loss, const Real& r, const ExactParameters& given);
Real exact_slope(const Loss& loss, const Real& r, const ExactParameters& given);

/// A way to run trials: for each row < count it calls `finish(row, trajectory, draws)`.
struct Kernel {
  using Finish = std::function<void(std::size_t, const Trajectory&, Draws&)>;
  double cost;
  double bytes;
  void (*run)(const Problem&, StreamKey, std::uint64_t first, std::size_t count, const Finish&);
};

/// Updates θ itself, for a group of trials at once. O(d) a step.
Kernel direct_kernel(const Problem& problem);
/// Updates the n predictions through the Gram matrix. O(n) a step; needs sigma = 0 and no table.
Kernel gram_kernel(const Problem& problem);

}  // namespace genbound::sgd
