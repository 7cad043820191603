// From a trial's trajectory to its quantities.

#include "base/registers.hpp"
#include "sim/sgd/problem.hpp"
#include "sim/sgd/signs.hpp"

namespace genbound::sgd {
namespace {

using Vectors = std::array<std::vector<double>, scored_runs>;
using Risks = std::array<double, scored_runs>;

/// The excess loss of predicting `error` too much, averaged over the noise's sign.
template <class Phi>
double excess_loss(const Phi& phi, double error, double noise) {
  return (phi.value(error - noise) + phi.value(error + noise)) / 2 - phi.value(noise);
}

double squared_excess(const Problem& p, const std::vector<double>& v) {
  return quick_sum_of(p.d, [&](std::size_t k) { return std::pow(p.scales[k] * v[k], 2); }) / 2;
}

double cosine_excess(const Problem& p, const std::vector<double>& v, double noise) {
  double deficit = 0;  // 1 − Π cos(√λ_k v_k), kept accurate when small
  for (std::size_t k = 0; k < p.d; ++k)
    deficit += (1 - deficit) * Cosine::value(p.scales[k] * v[k]);
  return std::cos(noise) * deficit;
}

template <class Phi>
double table_excess(const Phi& phi, const Regression& table, const std::vector<double>& v,
                    bool noisy) {
  double total = 0;
  const std::vector<double> errors =
      table.sparse ? table.sparse_predictions(v) : std::vector<double>();
  for (std::size_t row = 0; row < table.rows; ++row) {
    const auto product = [&](std::size_t k) { return table.x[row * table.d + k] * v[k]; };
    const double error = table.sparse ? errors[row] : sum_of(table.d, product);
    total += excess_loss(phi, error, noisy ? table.residuals[row] : 0);
  }
  return total / static_cast<double>(table.rows);
}

Risks huber_excess(const Problem& p, const Huber& phi, const Vectors& v, Draws& draws) {
  const std::size_t words = words_for(p.d);
  Vectors scaled;
  for (std::size_t run = 0; run < scored_runs; ++run) {
    scaled[run].resize(words * bits_per_word);
    each(p.d, [&](std::size_t k) { scaled[run][k] = p.scales[k] * v[run][k]; });
  }
  const std::size_t batch = std::max<std::size_t>(1, Draws::block_size / words);
  std::vector<std::uint32_t> bits(batch * words);
  Risks risks{};
  for (std::size_t i = 0; i < p.test_points; ++i) {
    if (i % batch == 0) draws.words(bits);
    for (std::size_t run = 0; run < scored_runs; ++run) {
      std::array<double, 8> partial{};
      for (std::size_t byte = 0; 8 * byte < p.d; ++byte) {
        const auto& signs = signs_at(&bits[i % batch * words], byte);
        each(8, [&](std::size_t k) { partial[k] += signs[k] * scaled[run][8 * byte + k]; });
      }
      const double error = sum_of(8, [&](std::size_t k) { return partial[k]; });
      risks[run] += excess_loss(phi, error, run == on_signal ? 0 : p.noise);
    }
  }
  for (double& risk : risks) risk = std::max(risk, 0.0) / static_cast<double>(p.test_points);
  return risks;
}

double fit(const Trajectory& trajectory, Run run) {
  const double initial = trajectory.initial_loss[run];
  return initial > 0 ? 1 - trajectory.final_loss[run] / initial : undefined;
}

}  // namespace

double optimal_risk(const Problem& p) {
  if (!p.table) return phi(p.loss, p.noise);
  double total = 0;
  for (const double residual : p.table->residuals) total += phi(p.loss, residual);
  return total / static_cast<double>(p.table->rows);
}

Risks excess_risks(const Problem& p, const Vectors& v, Draws& draws) {
  Risks risks{};
  vectorised([&] {
    const auto* huber = std::get_if<Huber>(&p.loss);
    if (huber != nullptr && !p.table) {
      risks = huber_excess(p, *huber, v, draws);
      return;
    }
    for (std::size_t run = 0; run < scored_runs; ++run) {
      const bool noisy = run != on_signal;
      if (std::holds_alternative<Squared>(p.loss)) {
        risks[run] = p.table && p.table->sparse ? table_excess(Squared{}, *p.table, v[run], false)
                                                : squared_excess(p, v[run]);
      } else if (!p.table) {
        risks[run] = cosine_excess(p, v[run], noisy ? p.noise : 0);
      } else if (huber != nullptr) {
        risks[run] = table_excess(*huber, *p.table, v[run], noisy);
      } else {
        risks[run] = table_excess(Cosine{}, *p.table, v[run], noisy);
      }
    }
  });
  return risks;
}

Outcome score(const Problem& p, double optimal_risk, const Trajectory& trajectory, Draws& draws) {
  const Risks excess = excess_risks(p, trajectory.v, draws);
  Outcome o;
  o.excess = excess[on_data];
  o.excess_sig = excess[on_signal];
  o.excess_noi = excess[on_noise];
  o.train_loss = trajectory.final_loss[on_data];
  o.test_loss = optimal_risk + o.excess;
  o.gap = o.test_loss - o.train_loss;
  o.gap_noi = optimal_risk + o.excess_noi - trajectory.final_loss[on_noise];
  o.fit_data = fit(trajectory, on_data);
  o.fit_sig = fit(trajectory, on_signal);
  o.fit_noi = fit(trajectory, on_noise);
  o.drop_noi = trajectory.initial_loss[on_noise] - trajectory.final_loss[on_noise];

  o.grad_sum = o.var_sum = o.loss_sq_sum = 0;
  o.var_max = trajectory.first.variance;
  for (std::size_t s = 0; s < p.stretches(); ++s) {
    const Probe& probe = trajectory.probes[s];
    const auto length = static_cast<double>(p.stretch_start(s + 1) - p.stretch_start(s));
    o.grad_sum += length * probe.gradient;
    o.var_sum += length * probe.variance;
    o.loss_sq_sum += length * probe.loss_squared;
    o.var_max = std::max(probe.variance, o.var_max);
  }
  o.grad_last = trajectory.last.gradient;
  o.var_last = trajectory.last.variance;
  o.max_expansion = std::sqrt(trajectory.expansion_squared);
  o.stability = trajectory.stability;
  return o;
}

}  // namespace genbound::sgd
