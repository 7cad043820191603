// SGD in the span of the sample: θ = Σ α_i x_i, so a step on x_I moves the predictions by a
// multiple of row I of the Gram matrix. It pays when d is larger than n.

#include "sim/sgd/problem.hpp"
#include "sim/sgd/sign_gram.hpp"

namespace genbound::sgd {
namespace {

template <class Phi>
class Trial {
 public:
  Trial(const Problem& problem, Phi phi)
      : p_(problem),
        phi_(phi),
        n_(problem.n),
        points_(problem.n + 1, problem.scales),
        noise_(n_ + 1),
        slopes_(n_),
        noise_bits_(words_for(n_ + 1)),
        indices_(Draws::block_size * 4) {
    for (auto& values : predictions_) values.resize(points_.stride());
    for (auto& values : alpha_) values.resize(n_ + 1);
    trajectory_.probes.resize(p_.stretches());
  }

  const Trajectory& train(Draws& draws) {
    start(draws);
    measure_losses(trajectory_.initial_loss);
    trajectory_.first = probe();
    for (std::size_t stretch = 0; stretch < p_.stretches(); ++stretch) {
      const std::size_t begin = p_.stretch_start(stretch);
      const std::size_t end = p_.stretch_start(stretch + 1);
      const auto probe_at =
          begin + static_cast<std::size_t>(draws.uniform() * static_cast<double>(end - begin));
      for (std::size_t j = begin; j < end; ++j) {
        if (j % indices_.size() == 0) draws.indices(indices_, static_cast<std::uint32_t>(n_));
        if (j == probe_at) trajectory_.probes[stretch] = probe();
        step(indices_[j % indices_.size()]);
      }
    }
    measure_losses(trajectory_.final_loss);
    trajectory_.last = probe();
    trajectory_.stability = distance();
    for (std::size_t run = 0; run < scored_runs; ++run) {
      points_.combine(alpha_[run], trajectory_.v[run]);
      if (run != on_noise) trajectory_.v[run][0] -= p_.optimum[0];
    }
    return trajectory_;
  }

 private:
  /// Point n replaces point 0 for the neighbour. Predictions are x·v, and θ* lies along e₁.
  void start(Draws& draws) {
    points_.draw(draws);
    draws.words(noise_bits_);
    for (auto& values : predictions_) std::fill(values.begin(), values.end(), 0);
    for (auto& values : alpha_) std::fill(values.begin(), values.end(), 0);
    for (std::size_t i = 0; i <= n_; ++i) {
      noise_[i] = sign_at(noise_bits_.data(), i) * p_.noise;
      predictions_[on_data][i] = predictions_[on_signal][i] =
          -p_.optimum[0] * points_.coordinate(i, 0);
    }
    distance_ = trajectory_.expansion_squared = 0;
  }

  void step(std::size_t i) {
    const std::size_t other = i == 0 ? n_ : i;
    const std::array<double, runs> r = {
        predictions_[on_data][i] - noise_[i], predictions_[on_signal][i],
        predictions_[on_noise][i] - noise_[i], predictions_[on_neighbour][other] - noise_[other]};
    std::array<double, runs> move;
    for (std::size_t run = 0; run < runs; ++run) {
      move[run] = -p_.eta * phi_.slope(r[run]);
      alpha_[run][run == on_neighbour ? other : i] += move[run];
    }
    const double* row = points_.products(i);
    const double* other_row = points_.products(other);
    double* data = predictions_[on_data].data();
    double* signal = predictions_[on_signal].data();
    double* noise = predictions_[on_noise].data();
    double* neighbour = predictions_[on_neighbour].data();
    each(points_.stride(), [=](std::size_t j) {
      const double product = row[j];
      data[j] += move[on_data] * product;
      signal[j] += move[on_signal] * product;
      noise[j] += move[on_noise] * product;
      neighbour[j] += move[on_neighbour] * other_row[j];
    });

    if (i == 0) {
      distance_ = distance();
    } else if (distance_ > p_.least_distance()) {
      const double factor =
          squared_expansion(p_.eta, phi_.slope(r[on_noise]) - phi_.slope(r[on_neighbour]),
                            r[on_noise] - r[on_neighbour], p_.radius * p_.radius, distance_);
      trajectory_.expansion_squared = std::max(trajectory_.expansion_squared, factor);
      distance_ *= factor;
    }
  }

  /// ‖θ − θ′‖² = Σ (α_i − α′_i) x_i·(θ − θ′)
  double distance() const {
    const double total = sum_of(n_ + 1, [&](std::size_t i) {
      return (alpha_[on_noise][i] - alpha_[on_neighbour][i]) *
             (predictions_[on_noise][i] - predictions_[on_neighbour][i]);
    });
    return std::max(total, 0.0);
  }

  void measure_losses(std::array<double, scored_runs>& losses) const {
    for (std::size_t run = 0; run < scored_runs; ++run) {
      const double noisy = run == on_signal ? 0 : 1;
      const double total = sum_of(
          n_, [&](std::size_t i) { return phi_.value(predictions_[run][i] - noisy * noise_[i]); });
      losses[run] = total / static_cast<double>(n_);
    }
  }

  Probe probe() {
    const auto residual = [&](std::size_t i) { return predictions_[on_noise][i] - noise_[i]; };
    each(n_, [&](std::size_t i) { slopes_[i] = phi_.slope(residual(i)); });
    return Probe::from_sums(
        n_,
        p_.radius * p_.radius * sum_of(n_, [&](std::size_t i) { return slopes_[i] * slopes_[i]; }),
        points_.squared_norm(slopes_),
        sum_of(n_, [&](std::size_t i) { return std::pow(phi_.value(residual(i)), 2); }));
  }

  const Problem& p_;
  const Phi phi_;
  const std::size_t n_;
  SignGram points_;
  std::vector<double> noise_;
  std::vector<double> slopes_;
  std::vector<std::uint32_t> noise_bits_;
  std::vector<std::uint32_t> indices_;
  std::array<AlignedVector<double>, runs> predictions_;
  std::array<std::vector<double>, runs> alpha_;
  double distance_ = 0;
  Trajectory trajectory_;
};

void run(const Problem& problem, StreamKey key, std::uint64_t first, std::size_t count,
         const Kernel::Finish& finish) {
  std::visit(
      [&](auto phi) {
        Trial trial(problem, phi);
        for (std::size_t row = 0; row < count; ++row) {
          Draws draws(key, first + row);
          const Trajectory* trajectory = nullptr;
          vectorised([&] { trajectory = &trial.train(draws); });
          finish(row, *trajectory, draws);
        }
      },
      problem.loss);
}

}  // namespace

Kernel gram_kernel(const Problem& p) {
  const auto n = static_cast<double>(p.n) + 8;
  const auto d = static_cast<double>(p.d);
  const double passes = static_cast<double>(p.stretches()) + 2;
  return {.cost = n * n * (d / 250 + passes / 30) + n * d / 5 +
                  static_cast<double>(p.steps) * (10 + n / 3),
          .bytes = 8 * n * n + n * d / 8 + 400 * d + 24 * passes,
          .run = run};
}

}  // namespace genbound::sgd
