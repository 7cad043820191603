#pragma once

#include "base/random.hpp"
#include "base/simd.hpp"
#include "sim/table/population.hpp"
#include "theory/interval.hpp"

namespace genbound::linear {

/// Gradient descent on least squares from θ = 0: θ ← θ + (η/n) Xᵀ(y − Xθ).
/// The covariance is diagonal: k leading variances, then d − k equal ones. A table has k = d.
struct Problem {
  std::size_t n;
  std::size_t d;
  std::size_t steps;
  double eta;
  double noise;
  std::vector<double> leading;
  double lambda_tail;
  /// θ* on the leading coordinates; it is 0 on the others.
  std::vector<double> optimum;
  /// How many leading coordinates `head` counts.
  std::size_t spikes;
  const Regression* table = nullptr;

  std::size_t k() const { return leading.size(); }
};

/// One sample, in the eigenbasis (μ_i, u_i) of XXᵀ/n.
struct Spectrum {
  std::vector<double> mu;
  /// X_j·u_i at [j·n + i], for each leading column X_j.
  std::vector<double> columns;
  /// u_i·ε, for one draw of the noise.
  std::vector<double> noise;
  /// E[(u_i·ε)(u_l·ε)] at [i·n + l]; empty where it is s²I.
  std::vector<double> noise_covariance;

  explicit Spectrum(const Problem& p) : mu(p.n), columns(p.k() * p.n), noise(p.n) {}
};

struct Outcome {
  double excess, excess_sig, excess_noi, train_loss, train_noi, test_loss, gap;
  double fit_sig, fit_noi, ref_alpha, ref_beta, ref_beta_limit;
  double filter_sq, mu_min, mu_max, head;
  double excess_drawn, excess_noi_drawn, train_noi_drawn, fit_noi_drawn;
  double gd_excess = undefined, gd_excess_sig = undefined, gd_excess_noi = undefined;
  double gd_train_noi = undefined, gd_error = undefined;
};

/// Gradient descent in closed form: θ_t = Xᵀ Σ_i w_i (u_i·y) u_i, where q_i = (1 − ημ_i)^t and
/// w_i = (1 − q_i)/(nμ_i).
class SpectralFilter {
 public:
  explicit SpectralFilter(const Problem& problem);

  Outcome score(const Spectrum& spectrum);
  /// The w_i of the spectrum last scored.
  const std::vector<double>& weights() const { return w_; }

 private:
  Outcome score_inline(const Spectrum& spectrum);
  void apply(const Spectrum& spectrum, double least, double most);
  double excess_of(const Spectrum& spectrum, const std::vector<double>& labels, bool has_signal);
  double mean_noise_excess(const Spectrum& spectrum) const;

  const Problem& p_;
  std::vector<double> q_;
  std::vector<double> learnt_;    // 1 − q_i
  std::vector<double> relative_;  // q_i over the largest |q|, which survives underflow and overflow
  std::vector<double> w_;
  std::vector<double> signal_;  // u_i·Xθ*
  std::vector<double> labels_;  // u_i·y
  std::vector<double> noise_variance_;
  std::vector<double> scratch_;
};

/// For one Gaussian spike: XXᵀ is similar to a tridiagonal matrix with χ-distributed entries, and
/// only the first component of each eigenvector is needed. O(n²), for a group of trials at once.
class TridiagonalSampler {
 public:
  explicit TridiagonalSampler(const Problem& problem);

  void draw_group(Draws& draws);
  void extract(std::size_t lane, Draws& draws, Spectrum& spectrum) const;

 private:
  const Problem& p_;
  double scale_;
  std::vector<Lanes> diagonal_;
  std::vector<Lanes> beside_;
  std::vector<Lanes> first_components_;
};

/// For several spikes: the tail's Wishart matrix by Bartlett's decomposition. O(n³).
void draw_bartlett(const Problem& problem, Draws& draws, Spectrum& spectrum);

/// Draws X itself, from the Gaussian law or the table, and with `iterate` also runs the updates.
Outcome run_explicit(const Problem& problem, bool iterate, Draws& draws, SpectralFilter& filter);

}  // namespace genbound::linear
