#include <algorithm>
#include <bit>

#include "base/registers.hpp"
#include "sim/linear/problem.hpp"

namespace genbound::linear {

SpectralFilter::SpectralFilter(const Problem& problem) : p_(problem) {
  for (auto* values : {&q_, &learnt_, &relative_, &w_, &signal_, &labels_, &scratch_}) {
    values->resize(p_.n);
  }
  noise_variance_.assign(p_.n, 1);
}

/// Raises 1 − ημ to the power t by squaring. 1 − q has its own recurrence, to keep its digits.
inline void SpectralFilter::apply(const Spectrum& s, double least, double most) {
  const std::size_t n = p_.n;
  const double eta = p_.eta;
  const double largest = std::max(std::abs(1 - eta * least), std::abs(1 - eta * most));
  each(n, [&](std::size_t i) {
    q_[i] = relative_[i] = 1;
    learnt_[i] = 0;
    scratch_[i] = largest > 0 ? (1 - eta * s.mu[i]) / largest : 1;
  });
  // Values too small to matter are dropped before they turn denormal and slow.
  const auto flushed = [](double x) { return std::abs(x) < 1e-70 ? 0 : x; };
  for (auto bit = std::bit_floor(p_.steps); bit > 0; bit /= 2) {
    const double odd = (p_.steps & bit) != 0 ? 1 : 0;
    each(n, [&](std::size_t i) {
      const double rate = odd * eta * s.mu[i];
      const double squared = q_[i] * q_[i];
      learnt_[i] = learnt_[i] * (1 + q_[i]) + rate * squared;
      q_[i] = flushed(squared * (1 - rate));
      relative_[i] = flushed(relative_[i] * relative_[i] * (odd * scratch_[i] + (1 - odd)));
    });
  }
  const auto size = static_cast<double>(n);
  each(n, [&](std::size_t i) { w_[i] = s.mu[i] > 0 ? learnt_[i] / (size * s.mu[i]) : 0; });
}

/// ‖θ_t − θ*‖²_Σ for labels given in the eigenbasis.
inline double SpectralFilter::excess_of(const Spectrum& s, const std::vector<double>& labels,
                                        bool has_signal) {
  const std::size_t n = p_.n;
  each(n, [&](std::size_t i) { scratch_[i] = w_[i] * labels[i]; });
  double in_tail = static_cast<double>(n) * quick_sum_of(n, [&](std::size_t i) {
                     return s.mu[i] * scratch_[i] * scratch_[i];
                   });
  double total = 0;
  for (std::size_t j = 0; j < p_.k(); ++j) {
    const double theta =
        quick_sum_of(n, [&](std::size_t i) { return s.columns[j * n + i] * scratch_[i]; });
    total += p_.leading[j] * std::pow(theta - (has_signal ? p_.optimum[j] : 0), 2);
    in_tail -= theta * theta;
  }
  return total + p_.lambda_tail * std::max(in_tail, 0.0);
}

inline double SpectralFilter::mean_noise_excess(const Spectrum& s) const {
  const std::size_t n = p_.n;
  double total = p_.lambda_tail * static_cast<double>(n) *
                 quick_sum_of(n, [&](std::size_t i) { return s.mu[i] * w_[i] * w_[i]; });
  for (std::size_t j = 0; j < p_.k(); ++j) {
    const auto reach = [&](std::size_t i) { return w_[i] * s.columns[j * n + i]; };
    const double spread = quick_sum_of(n, [&](std::size_t i) {
      if (s.noise_covariance.empty()) return reach(i) * reach(i);
      double row = 0;
      for (std::size_t l = 0; l < n; ++l) row += s.noise_covariance[i * n + l] * reach(l);
      return reach(i) * row;
    });
    total += (p_.leading[j] - p_.lambda_tail) * spread;
  }
  return s.noise_covariance.empty() ? p_.noise * p_.noise * total : total;
}

inline Outcome SpectralFilter::score_inline(const Spectrum& s) {
  const std::size_t n = p_.n;
  const auto size = static_cast<double>(n);
  double least = s.mu[0];
  double most = least;
#pragma omp simd reduction(min : least) reduction(max : most)
  for (std::size_t i = 0; i < n; ++i) {
    least = s.mu[i] < least ? s.mu[i] : least;
    most = s.mu[i] > most ? s.mu[i] : most;
  }
  apply(s, least, most);
  std::fill(signal_.begin(), signal_.end(), 0);
  for (std::size_t j = 0; j < p_.k(); ++j) {
    each(n, [&](std::size_t i) { signal_[i] += p_.optimum[j] * s.columns[j * n + i]; });
  }
  each(n, [&](std::size_t i) { labels_[i] = signal_[i] + s.noise[i]; });
  double noise_scale = p_.noise * p_.noise;
  if (!s.noise_covariance.empty()) {
    noise_scale = 1;
    for (std::size_t i = 0; i < n; ++i) noise_variance_[i] = s.noise_covariance[i * (n + 1)];
  }

  // Each loss is an average over the eigenvectors, weighted by the labels' energy along them.
  const auto signal = [&](std::size_t i) { return signal_[i] * signal_[i]; };
  const auto noise = [&](std::size_t i) { return noise_variance_[i]; };
  const auto drawn_noise = [&](std::size_t i) { return s.noise[i] * s.noise[i]; };
  const auto labels = [&](std::size_t i) { return labels_[i] * labels_[i]; };
  const auto left = [&](std::size_t i) { return q_[i] * q_[i]; };
  const auto fitted = [&](std::size_t i) { return learnt_[i] * (1 + q_[i]); };
  const auto relative = [&](std::size_t i) { return relative_[i] * relative_[i]; };
  const auto total = [&](auto f, auto energy) {
    return quick_sum_of(n, [&](std::size_t i) { return f(i) * energy(i); });
  };
  const auto average = [&](auto f, auto energy) {
    return total(f, energy) / quick_sum_of(n, energy);
  };

  Outcome o{};
  o.excess_sig = excess_of(s, signal_, true);
  o.excess_noi = mean_noise_excess(s);
  o.excess = o.excess_sig + o.excess_noi;
  o.excess_drawn = excess_of(s, labels_, true);
  o.excess_noi_drawn = excess_of(s, s.noise, false);
  o.test_loss = o.excess + p_.noise * p_.noise;
  o.train_noi = noise_scale * total(left, noise) / size;
  o.train_loss = total(left, signal) / size + o.train_noi;
  o.train_noi_drawn = total(left, drawn_noise) / size;
  o.gap = o.test_loss - o.train_loss;
  o.fit_noi = average(fitted, noise);
  o.fit_sig = average(fitted, signal);
  o.fit_noi_drawn = average(fitted, drawn_noise);
  o.filter_sq = average([&](std::size_t i) { return learnt_[i] * learnt_[i]; }, noise);
  // Once training has blown up, the 1 in 1 − q² no longer counts, and q² may have overflowed.
  o.ref_alpha = std::abs(o.fit_noi) < 1e100 ? o.fit_noi / o.fit_sig
                                            : average(relative, noise) / average(relative, signal);
  o.ref_beta = average(relative, labels) / average(relative, noise);

  o.mu_min = least;
  o.mu_max = most;
  const auto slowest =
      static_cast<std::size_t>(std::find(s.mu.begin(), s.mu.end() - 1, least) - s.mu.begin());
  o.ref_beta_limit =
      labels(slowest) / quick_sum_of(n, labels) * quick_sum_of(n, noise) / noise(slowest);
  for (std::size_t j = 0; j < p_.spikes; ++j) {
    o.head += p_.leading[j] * quick_sum_of(n, [&](std::size_t i) {
                return s.mu[i] > 0 ? std::pow(s.columns[j * n + i] / (size * s.mu[i]), 2) : 0;
              });
  }
  return o;
}

Outcome SpectralFilter::score(const Spectrum& spectrum) {
  Outcome outcome{};
  vectorised([&] { outcome = score_inline(spectrum); });
  return outcome;
}

}  // namespace genbound::linear
