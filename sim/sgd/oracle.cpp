// Closed forms for the means, derived in docs/simulators.md.

#include "sim/sgd/problem.hpp"

namespace genbound::sgd {
namespace {

constexpr std::size_t longest_recurrence = 10'000'000;

Outcome squared_on_a_line(const Problem& p) {
  const auto n = static_cast<double>(p.n);
  const double m = p.radius * p.radius;
  const double s2 = p.noise * p.noise;
  const double a = p.eta * m;
  const double diffusion = m * p.sigma * p.sigma / 2;
  const double signal = m * p.optimum[0] * p.optimum[0];

  Outcome o;
  double left = 1;     // ρ^j, with ρ = 1 − a
  double learnt = 0;   // 1 − ρ^j
  double history = 0;  // g = (1 − ρ^2j)/(1 − ρ²)
  o.grad_sum = 0;
  for (std::size_t j = 0;; ++j) {
    o.gap_noi = learnt * s2 / n;
    o.excess_noi =
        (learnt * learnt * s2 / n + history * (a * a * s2 * (1 - 1 / n) + diffusion)) / 2;
    o.grad_last = m * (2 * o.excess_noi - 2 * o.gap_noi + s2);
    if (j == p.steps) break;
    o.grad_sum += o.grad_last;
    learnt += a * left;
    left = std::abs(left) < 1e-150 ? 0 : left * (1 - a);
    history = 1 + (1 - a) * (1 - a) * history;
  }
  o.var_last = o.var_max = m * s2 * (1 - 1 / n);
  o.var_sum = static_cast<double>(p.steps) * o.var_last;
  o.drop_noi = o.gap_noi - o.excess_noi;
  o.excess_sig = (signal * left * left + history * diffusion) / 2;
  o.excess = o.excess_noi + signal * left * left / 2;
  o.gap = o.gap_noi;
  o.test_loss = s2 / 2 + o.excess;
  o.train_loss = o.test_loss - o.gap;
  o.fit_noi = o.drop_noi / (s2 / 2);
  o.fit_sig = 1 - o.excess_sig / (signal / 2);
  if (p.steps == 1) o.loss_sq_sum = s2 * s2 / 4;
  return o;
}

Outcome one_cosine_step(const Problem& p) {
  const auto n = static_cast<double>(p.n);
  const double m = p.radius * p.radius;
  const double s = p.noise;
  const double a = p.eta * m * std::sin(s);
  const double blur = -std::expm1(-m * p.sigma * p.sigma / 4);

  Outcome o;
  o.excess_noi = std::cos(s) * (blur + (1 - blur) * Cosine::value(a));
  o.gap_noi = (1 - blur) * std::sin(s) * std::sin(a) / n;
  o.drop_noi = o.gap_noi - o.excess_noi;
  o.fit_noi = o.drop_noi / Cosine::value(s);
  o.grad_sum = m * std::pow(std::sin(s), 2);
  o.var_sum = o.var_max = o.grad_sum * (1 - 1 / n);
  o.loss_sq_sum = std::pow(Cosine::value(s), 2);
  return o;
}

}  // namespace

Outcome exact_means(const Problem& p) {
  if (p.table || p.d != 1) return {};
  if (std::holds_alternative<Squared>(p.loss) && p.steps <= longest_recurrence) {
    return squared_on_a_line(p);
  }
  return std::holds_alternative<Cosine>(p.loss) && p.steps == 1 ? one_cosine_step(p) : Outcome{};
}

}  // namespace genbound::sgd
