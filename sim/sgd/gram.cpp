// SGD in the span of the sample: θ = Σ α_i x_i, so a step on x_I moves the predictions by a
// multiple of row I of the Gram matrix. It pays when d is larger than n.

#include "base/registers.hpp"
#include "sim/sgd/problem.hpp"
#include "sim/sgd/sign_gram.hpp"

namespace genbound::sgd {
namespace {

/// Steps whose moves reach the predictions together, which saves most of the loads and stores.
struct Block {
  static constexpr std::size_t size = 4;

  std::array<const std::int32_t*, size> rows;
  /// Times the unit of the rows.
  alignas(32) std::array<PerRun, size> moves;
};

/// The noise run and its neighbour at a point that they share.
struct SharedStep {
  std::array<double, 2> residuals;
  std::array<double, 2> slopes;
};

template <class Phi>
class Trial {
 public:
  Trial(const Problem& problem, Phi phi)
      : p_(problem),
        phi_(phi),
        n_(problem.n),
        points_(problem.n + 1, problem.scales),
        stride_(points_.stride()),
        noise_(stride_),
        noise_bits_(words_for(n_ + 1)),
        predictions_(runs * stride_),
        slopes_(SignGram::batch * stride_),
        alpha_(n_ + 1),
        probe_at_(p_.stretches() + 1) {
    trajectory_.probes.resize(p_.stretches());
    for (std::size_t s = 0; s < p_.stretches(); ++s) stretch_starts_.push_back(p_.stretch_start(s));
    stretch_starts_.push_back(p_.steps);
  }

  const Trajectory& train(Draws& draws) {
    start(draws);
    measure_losses(trajectory_.initial_loss);
    probe(trajectory_.first);
    for (std::size_t j = 0; j < p_.steps; j += indices_.size()) {
      choose_probes(j + 1, draws);
      draws.indices(indices_, static_cast<std::uint32_t>(n_));
      choose_probes(j + indices_.size(), draws);
      vectorised([&] { advance(j, std::min(j + indices_.size(), p_.steps)); });
    }
    probe(trajectory_.last);
    finish_probes();
    if (first_run != on_data) add_up_data_run();
    measure_losses(trajectory_.final_loss);
    trajectory_.stability = distance();
    trajectory_.expansion_squared = 1 + growth_;
    points_.combine(std::span(alpha_).first(n_), trajectory_.v);
    for (const Run run : {on_data, on_signal}) trajectory_.v[run][0] -= p_.optimum[0];
    return trajectory_;
  }

 private:
  /// Under squared loss a run is linear in its labels, so the data run is the sum of the next two.
  static constexpr std::size_t first_run = std::is_same_v<Phi, Squared> ? on_signal : on_data;

  double* predictions(std::size_t run) { return &predictions_[run * stride_]; }

  /// Point n replaces point 0 for the neighbour. Predictions are x·v, and θ* lies along e₁.
  void start(Draws& draws) {
    points_.draw(draws);
    draws.words(noise_bits_);
    std::fill(predictions_.begin(), predictions_.end(), 0);
    std::fill(alpha_.begin(), alpha_.end(), PerRun{});
    for (std::size_t i = 0; i <= n_; i += 8) {
      each(8, [&signs = signs_at(noise_bits_.data(), i / 8), noise = &noise_[i],
               s = p_.noise](std::size_t l) { noise[l] = signs[l] * s; });
    }
    each(n_ + 1,
         [words = points_.across(0), data = predictions(on_data), signal = predictions(on_signal),
          error = -p_.optimum[0] * p_.scales[0]](std::size_t i) {
           data[i] = signal[i] = (1 - 2 * static_cast<std::int32_t>(words[i] & 1U)) * error;
         });
    distance_ = 0;
    growth_ = -1;
    chosen_ = probed_ = 0;
  }

  void add_up_data_run() {
    for (std::size_t i = 0; i < n_; ++i) {
      alpha_[i][on_data] = alpha_[i][on_signal] + alpha_[i][on_noise];
      predictions(on_data)[i] = predictions(on_signal)[i] + predictions(on_noise)[i];
    }
  }

  /// Draws the step to measure in each stretch that starts before step `end`.
  void choose_probes(std::size_t end, Draws& draws) {
    for (; chosen_ < p_.stretches() && stretch_starts_[chosen_] < end; ++chosen_) {
      const std::size_t begin = stretch_starts_[chosen_];
      const auto length = static_cast<double>(stretch_starts_[chosen_ + 1] - begin);
      probe_at_[chosen_] = begin + static_cast<std::size_t>(draws.uniform() * length);
    }
    probe_at_[chosen_] = std::numeric_limits<std::size_t>::max();
  }

  /// Makes the steps [j, end), whose points are in `indices_`.
  [[gnu::always_inline]] void advance(std::size_t j, std::size_t end) {
    for (const std::uint32_t* index = indices_.data(); j < end;) {
      if (logged_ + Block::size > log_.size()) follow_distance();
      if (j + Block::size > end || index[0] == 0 || index[1] == 0 || index[2] == 0 ||
          index[3] == 0) {
        if (probe_at_[probed_] == j) probe(trajectory_.probes[probed_++]);
        step_alone(*index++);
        ++j;
        continue;
      }
      Block block;
      find_moves(index, block);
      for (; probe_at_[probed_] < j + Block::size; ++probed_) {
        probe(trajectory_.probes[probed_], block, probe_at_[probed_] - j);
      }
      apply(block);
      j += Block::size;
      index += Block::size;
    }
    follow_distance();
  }

  /// Each run's residual at its point.
  [[gnu::always_inline]] void residuals(std::size_t i, std::size_t neighbours, Four& r) {
    r = Four{first_run == on_data ? predictions(on_data)[i] - noise_[i] : 0,
             predictions(on_signal)[i], predictions(on_noise)[i] - noise_[i],
             predictions(on_neighbour)[neighbours] - noise_[neighbours]};
  }

  [[gnu::always_inline]] void slopes_at(const Four& r, Four& slopes) const {
    map_lanes(r, slopes, [phi = phi_](double x) { return phi.slope(x); });
  }

  [[gnu::always_inline]] static void log_step(const Four& r, const Four& slopes,
                                              SharedStep& entry) {
    entry = {{r[2], r[3]}, {slopes[2], slopes[3]}};
  }

  /// Follows ‖θ − θ′‖² through the logged steps. Done in each step, it would hold up the next.
  void follow_distance() {
    double distance = distance_;
    double growth = growth_;
    for (std::size_t j = 0; j < logged_ && distance > least_distance_; ++j) {
      const SharedStep& step = log_[j];
      const double change =
          distance_change(p_.eta, step.slopes[0] - step.slopes[1],
                          step.residuals[0] - step.residuals[1], p_.radius * p_.radius);
      if (change > growth * distance) [[unlikely]]
        growth = change / distance;
      distance += change;
    }
    distance_ = distance;
    growth_ = growth;
    logged_ = 0;
  }

  /// A block of steps on shared points. A residual adds the moves that the predictions still lack.
  [[gnu::always_inline]] void find_moves(const std::uint32_t* index, Block& block) {
    const double eta = p_.eta;
    const double rate = -eta * points_.unit();
    SharedStep* const log = &log_[logged_];
    std::array<Four, Block::size> moves;
    GENBOUND_UNROLLED
    for (std::size_t s = 0; s < Block::size; ++s) {
      const std::size_t i = index[s];
      block.rows[s] = points_.products(i);
      Four r;
      residuals(i, i, r);
      GENBOUND_UNROLLED
      for (std::size_t b = 0; b < s; ++b) r += moves[b] * static_cast<double>(block.rows[b][i]);
      Four slopes;
      slopes_at(r, slopes);
      moves[s] = rate * slopes;
      *four_at(block.moves[s].data()) = moves[s];
      *four_at(alpha_[i].data()) -= eta * slopes;
      log_step(r, slopes, log[s]);
    }
    logged_ += Block::size;
  }

  [[gnu::always_inline]] void apply(const Block& shared) {
    const Block block = shared;
    const std::size_t stride = stride_;
    double* const values = predictions_.data();
    for (std::size_t j = 0, last = n_; j <= last; j += 4) {
      std::array<Four, runs> sums;
      GENBOUND_UNROLLED
      for (std::size_t run = first_run; run < runs; ++run)
        sums[run] = *four_at(values + run * stride + j);
      GENBOUND_UNROLLED
      for (std::size_t s = 0; s < Block::size; ++s) {
        Four products;
        convert(block.rows[s] + j, products);
        GENBOUND_UNROLLED
        for (std::size_t run = first_run; run < runs; ++run)
          sums[run] += block.moves[s][run] * products;
      }
      GENBOUND_UNROLLED
      for (std::size_t run = first_run; run < runs; ++run)
        *four_at(values + run * stride + j) = sums[run];
    }
  }

  [[gnu::always_inline]] void add_row(double move, const std::int32_t* row, double* values) const {
    for (std::size_t j = 0, last = n_; j <= last; j += 4) {
      Four products;
      convert(row + j, products);
      *four_at(values + j) += move * products;
    }
  }

  /// One step, as the definition reads. The neighbour takes those on point 0 on point n.
  [[gnu::always_inline]] void step_alone(std::size_t i) {
    const std::size_t neighbours = i == 0 ? n_ : i;
    Four r;
    Four slopes;
    residuals(i, neighbours, r);
    slopes_at(r, slopes);
    GENBOUND_UNROLLED
    for (std::size_t run = first_run; run < runs; ++run) {
      const std::size_t point = run == on_neighbour ? neighbours : i;
      alpha_[point][run] -= p_.eta * slopes[run];
      add_row(-p_.eta * points_.unit() * slopes[run], points_.products(point), predictions(run));
    }
    if (i != 0) return log_step(r, slopes, log_[logged_++]);
    follow_distance();
    distance_ = distance();
  }

  /// ‖θ − θ′‖² = Σ (α_i − α′_i) x_i·(θ − θ′)
  double distance() {
    const double total = quick_sum_of(n_ + 1, [&](std::size_t i) {
      return (alpha_[i][on_noise] - alpha_[i][on_neighbour]) *
             (predictions(on_noise)[i] - predictions(on_neighbour)[i]);
    });
    return std::max(total, 0.0);
  }

  void measure_losses(std::array<double, scored_runs>& losses) {
    vectorised([&] {
      for (std::size_t run = 0; run < scored_runs; ++run) {
        const double noisy = run == on_signal ? 0 : 1;
        const double total = quick_sum_of(
            n_, [&](std::size_t i) { return phi_.value(predictions(run)[i] - noisy * noise_[i]); });
        losses[run] = total / static_cast<double>(n_);
      }
    });
  }

  /// Measures the noise run after the first `steps` of a block that has not been applied. The
  /// result arrives with those of a whole batch.
  void probe(Probe& result, const Block& block, std::size_t steps) {
    vectorised([&, n = n_] {
      // Moves of 0 cost less than a loop whose length cannot be foreseen.
      std::array<double, Block::size - 1> moves;
      std::array<const std::int32_t*, Block::size - 1> rows;
      GENBOUND_UNROLLED
      for (std::size_t s = 0; s < moves.size(); ++s) {
        const auto is_made = -static_cast<std::uint64_t>(s < steps);
        moves[s] =
            std::bit_cast<double>(std::bit_cast<std::uint64_t>(block.moves[s][on_noise]) & is_made);
        rows[s] = block.rows[s];
      }
      double* const slopes = &slopes_[waiting_ * stride_];
      const double* const values = predictions(on_noise);
      const double* const noise = noise_.data();
      Four squares{};
      Four losses{};
      Four point{0, 1, 2, 3};
      for (std::size_t i = 0; i < n; i += 4, point += 4) {
        Four r = *four_at(values + i);
        GENBOUND_UNROLLED
        for (std::size_t s = 0; s < moves.size(); ++s) {
          Four products;
          convert(rows[s] + i, products);
          r += moves[s] * products;
        }
        r = point < static_cast<double>(n) ? r - *four_at(noise + i) : 0;
        Four slope;
        Four loss;
        slopes_at(r, slope);
        map_lanes(r, loss, [phi = phi_](double x) { return phi.value(x); });
        *four_at(slopes + i) = slope;
        squares += slope * slope;
        losses += loss * loss;
      }
      unfinished_[waiting_++] = {&result, p_.radius * p_.radius * sum_across(squares),
                                 sum_across(losses)};
    });
    if (waiting_ == SignGram::batch) finish_probes();
  }

  void probe(Probe& result) {
    Block idle{};
    idle.rows.fill(points_.products(0));
    probe(result, idle, 0);
  }

  void finish_probes() {
    if (waiting_ == 0) return;
    const auto totals = points_.squared_norms(slopes_.data(), n_);
    for (std::size_t b = 0; b < waiting_; ++b) {
      const UnfinishedProbe& sums = unfinished_[b];
      *sums.result = Probe::from_sums(n_, sums.squares, totals[b], sums.losses);
    }
    waiting_ = 0;
  }

  struct UnfinishedProbe {
    Probe* result;
    double squares;
    double losses;
  };

  const Problem& p_;
  const Phi phi_;
  const std::size_t n_;
  SignGram points_;
  const std::size_t stride_;
  AlignedVector<double> noise_;
  std::vector<std::uint32_t> noise_bits_;
  std::array<std::uint32_t, 4 * Draws::block_size> indices_{};
  AlignedVector<double> predictions_;
  AlignedVector<double> slopes_;
  AlignedVector<PerRun> alpha_;
  std::array<SharedStep, 64> log_{};
  std::size_t logged_ = 0;
  std::vector<std::size_t> stretch_starts_;
  std::vector<std::size_t> probe_at_;
  std::size_t chosen_ = 0;
  std::size_t probed_ = 0;
  std::array<UnfinishedProbe, SignGram::batch> unfinished_{};
  std::size_t waiting_ = 0;
  const double least_distance_ = p_.least_distance();
  double distance_ = 0;
  /// The largest part of `distance_` that a step has added.
  double growth_ = -1;
  Trajectory trajectory_;
};

void run_gram(const Problem& problem, StreamKey key, std::uint64_t first, std::size_t count,
              const Kernel::Finish& finish) {
  std::visit(
      [&](auto phi) {
        Trial trial(problem, phi);
        for (std::size_t row = 0; row < count; ++row) {
          Draws draws(key, first + row);
          finish(row, trial.train(draws), draws);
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
          .run = run_gram};
}

}  // namespace genbound::sgd
