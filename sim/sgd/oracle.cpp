// Closed forms for the means, derived in docs/simulators.md.

#include "sim/sgd/problem.hpp"

namespace genbound::sgd {
namespace {

/// Σ_{j<t} x^j and Σ_{j<t} Σ_{i<j} x^i.
std::pair<Real, Real> geometric_sums(const Real& x, const Real& t) {
  const Real rest = 1 - x;
  if (rest.is_zero()) return {t, t * (t - 1) / 2};
  const Real sum = (1 - real::pow(x, t)) / rest;
  return {sum, (t - sum) / rest};
}

ClosedForms squared_on_a_line(const ExactParameters& given, const Real& sigma) {
  const Real n = given("n");
  const Real t = given("steps");
  const Real m = real::pow(given("radius"), 2);
  const Real s2 = real::pow(given("noise"), 2);
  const Real a = given("eta") * m;
  const Real diffusion = m * sigma * sigma / 2;
  const Real signal = m * real::pow(given("signal"), 2);

  const Real left = real::pow(1 - a, t);  // ρ^t
  const auto [g, sum_of_g] = geometric_sums(real::pow(1 - a, 2), t);
  const Real variance = m * s2 * (1 - 1 / n);
  const Real spread = a * a * s2 * (1 - 1 / n) + diffusion;
  const Real gap = (1 - left) * s2 / n;
  const Real excess_noi = ((1 - left) * gap + g * spread) / 2;
  const Real excess_sig = (signal * left * left + g * diffusion) / 2;
  const Real excess = excess_noi + signal * left * left / 2;

  ClosedForms means{{"gap", gap},
                    {"gap_noi", gap},
                    {"excess", excess},
                    {"excess_sig", excess_sig},
                    {"excess_noi", excess_noi},
                    {"test_loss", s2 / 2 + excess},
                    {"train_loss", s2 / 2 + excess - gap},
                    {"drop_noi", gap - excess_noi},
                    {"fit_noi", (gap - excess_noi) / (s2 / 2)},
                    {"fit_sig", 1 - excess_sig / (signal / 2)},
                    {"grad_last", m * (2 * excess_noi - 2 * gap + s2)},
                    {"grad_sum", t * variance + m * (g * s2 / n + sum_of_g * spread)},
                    {"var_last", variance},
                    {"var_max", variance},
                    {"var_sum", t * variance},
                    {"stability", 2 * (gap * (1 - left) + a * a * g * s2 * (1 - 1 / n)) / (n * m)}};
  if (t.value() == 1) means["loss_sq_sum"] = s2 * s2 / 4;
  return means;
}

/// Σ λ_k^power
Real spectrum_sum(const Problem& p, const ExactParameters& given, int power) {
  const Real first = real::pow(given("radius"), 2) / harmonic_sum(p, given, 1);
  return real::pow(first, power) * harmonic_sum(p, given, power);
}

/// The step leaves 1 − ηM of the picked point's residual. Any other point, in the sample or fresh,
/// is independent of that one.
ClosedForms one_squared_step(const Problem& p, const ExactParameters& given, const Real& sigma) {
  const Real n = given("n");
  const Real eta = given("eta");
  const Real m = real::pow(given("radius"), 2);
  const Real s2 = real::pow(given("noise"), 2);
  const Real lambda_1 = m / harmonic_sum(p, given, 1);
  const Real signal = lambda_1 * real::pow(given("signal"), 2);
  const Real q = spectrum_sum(p, given, 2);
  const Real diffusion = m * sigma * sigma / 2;

  // Shares of the initial loss, without the Gaussians.
  const Real picked = real::pow(1 - eta * m, 2);
  const Real other_noi = 1 + eta * eta * q;
  const Real other_sig = other_noi - 2 * eta * lambda_1;
  const Real excess_noi = (s2 * eta * eta * q + diffusion) / 2;
  const Real excess_sig = (signal * other_sig + diffusion) / 2;
  const Real excess = excess_noi + signal * other_sig / 2;
  const Real gap_noi = s2 * (other_noi - picked) / (2 * n);
  const Real gap_sig = signal * (other_sig - picked) / (2 * n);
  const Real grad_last = m * (2 * excess_noi - 2 * gap_noi + s2);
  // The mean of ∇ℓ_i·∇ℓ_j for i ≠ j, which is 2/n likely to involve the picked point.
  const Real with_picked = (eta * m - 1) * eta * s2 * q;
  const Real without = eta * eta * s2 * spectrum_sum(p, given, 3);
  const Real shared = (2 * with_picked + (n - 2) * without) / n + sigma * sigma * q / 2;
  return {{"excess", excess},
          {"excess_sig", excess_sig},
          {"excess_noi", excess_noi},
          {"gap", gap_noi + gap_sig},
          {"gap_noi", gap_noi},
          {"test_loss", s2 / 2 + excess},
          {"train_loss", s2 / 2 + excess - gap_noi - gap_sig},
          {"drop_noi", gap_noi - excess_noi},
          {"fit_noi", (gap_noi - excess_noi) / (s2 / 2)},
          {"fit_sig", 1 - (excess_sig - gap_sig) / (signal / 2)},
          {"grad_sum", m * s2},
          {"grad_last", grad_last},
          {"var_sum", m * s2 * (1 - 1 / n)},
          {"var_max", m * s2 * (1 - 1 / n)},
          {"var_last", (grad_last - shared) * (1 - 1 / n)},
          {"loss_sq_sum", s2 * s2 / 4},
          {"stability", 2 * eta * eta * m * s2 / n}};
}

ClosedForms one_cosine_step(const ExactParameters& given, const Real& sigma) {
  using real::cos, real::sin;
  const Real n = given("n");
  const Real m = real::pow(given("radius"), 2);
  const Real s = given("noise");
  const Real a = given("eta") * m * sin(s);
  const Real b = real::exp(-m * sigma * sigma / 4);

  const Real excess = cos(s) * (1 - b * cos(a));
  const Real gap = b * sin(s) * sin(a) / n;
  const Real gradient = m * real::pow(sin(s), 2);
  return {{"excess_noi", excess},
          {"gap_noi", gap},
          {"drop_noi", gap - excess},
          {"fit_noi", (gap - excess) / (1 - cos(s))},
          {"grad_sum", gradient},
          {"var_sum", gradient * (1 - 1 / n)},
          {"var_max", gradient * (1 - 1 / n)},
          {"loss_sq_sum", real::pow(1 - cos(s), 2)}};
}

}  // namespace

ClosedForms closed_forms(const Problem& p, const ExactParameters& given) {
  if (p.table) return {};
  const Real sigma = p.sigma > 0 ? given("sigma") : 0;
  if (std::holds_alternative<Squared>(p.loss)) {
    if (p.d == 1) return squared_on_a_line(given, sigma);
    if (p.steps == 1) return one_squared_step(p, given, sigma);
  }
  if (std::holds_alternative<Cosine>(p.loss) && p.d == 1 && p.steps == 1)
    return one_cosine_step(given, sigma);
  return {};
}

Real harmonic_sum(const Problem& p, const ExactParameters& given, int power) {
  const Real decay = given("decay");
  if (decay.is_zero()) return p.d;
  if (p.d > 8) {
    double sum = power == 1 ? std::pow(p.radius / p.scales[0], 2) : 0;
    for (std::size_t k = 0; power > 1 && k < p.d; ++k)
      sum += std::pow(p.scales[k] / p.scales[0], 2 * power);
    return Real::around(sum, sum * 0x1p-52 * static_cast<double>(p.d + 1000) * power);
  }
  Real sum;
  for (std::size_t k = 1; k <= p.d; ++k) sum = sum + real::pow(k, -power * decay);
  return sum;
}

Real exact_loss(const Loss& loss, const Real& r, const ExactParameters& given) {
  if (std::holds_alternative<Cosine>(loss)) return 1 - real::cos(r);
  const Real slope = exact_slope(loss, r, given);
  return slope * (r - slope / 2);
}

Real exact_slope(const Loss& loss, const Real& r, const ExactParameters& given) {
  if (std::holds_alternative<Cosine>(loss)) return real::sin(r);
  if (std::holds_alternative<Squared>(loss)) return r;
  return real::min(real::max(r, -given("huber")), given("huber"));
}

}  // namespace genbound::sgd
