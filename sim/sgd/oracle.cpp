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
                    {"var_sum", t * variance}};
  if (t.value() == 1) means["loss_sq_sum"] = s2 * s2 / 4;
  return means;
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
  if (p.table || p.d != 1) return {};
  const Real sigma = p.sigma > 0 ? given("sigma") : 0;
  if (std::holds_alternative<Squared>(p.loss)) return squared_on_a_line(given, sigma);
  if (std::holds_alternative<Cosine>(p.loss) && p.steps == 1) return one_cosine_step(given, sigma);
  return {};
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
