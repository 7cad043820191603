// SGD and SGLD on θ itself, with a group of trials side by side in the vector lanes.

#include "sim/sgd/problem.hpp"
#include "sim/sgd/signs.hpp"
#include "sim/simd.hpp"

namespace genbound::sgd {
namespace {

Lanes dot(const Lanes* a, const Lanes* b, std::size_t d) {
  Lanes total{};
  for (std::size_t k = 0; k < d; ++k) {
    each_lane([&](std::size_t l) { total[l] += a[k][l] * b[k][l]; });
  }
  return total;
}

template <class Phi>
class Group {
 public:
  Group(const Problem& problem, Phi phi)
      : p_(problem),
        phi_(phi),
        d_(problem.d),
        batch_(std::max<std::size_t>(1, 128 / d_)),
        sample_((p_.n + 1) * (d_ + 2)),
        drawn_(d_ + 2),
        neighbours_(d_ + 2),
        probed_(d_),
        gradient_(d_),
        indices_(batch_ * group_size),
        gaussians_(batch_ * d_ * group_size) {
    for (auto& v : v_) v.resize(d_);
    for (Trajectory& trajectory : trajectories_) {
      trajectory.probes.resize(p_.stretches());
      for (auto& v : trajectory.v) v.resize(d_);
    }
  }

  const std::array<Trajectory, group_size>& train(Draws& draws) {
    if (p_.table) {
      draw_rows(*p_.table, draws);
    } else {
      draw_signs(draws);
    }
    for (std::size_t k = 0; k < d_; ++k) {
      for (std::size_t run = 0; run < runs; ++run)
        v_[run][k].fill(run < on_noise ? -p_.optimum[k] : 0);
    }
    distance_ = expansion_ = {};
    measure_losses(&Trajectory::initial_loss);
    probe(v_[on_noise], [](Trajectory& t) -> Probe& { return t.first; });
    for (std::size_t stretch = 0; stretch < p_.stretches(); ++stretch) {
      train_stretch(p_.stretch_start(stretch), p_.stretch_start(stretch + 1), draws);
      probe(probed_, [stretch](Trajectory& t) -> Probe& { return t.probes[stretch]; });
    }
    measure_losses(&Trajectory::final_loss);
    probe(v_[on_noise], [](Trajectory& t) -> Probe& { return t.last; });
    for (std::size_t l = 0; l < group_size; ++l) {
      trajectories_[l].stability = distance_[l];
      trajectories_[l].expansion_squared = expansion_[l];
      for (std::size_t run = 0; run < scored_runs; ++run) {
        for (std::size_t k = 0; k < d_; ++k) trajectories_[l].v[run][k] = v_[run][k][l];
      }
    }
    return trajectories_;
  }

 private:
  /// A point is its d coordinates, then ε, then ‖x‖². Point n replaces point 0 for the neighbour.
  Lanes* point(std::size_t i) { return &sample_[i * (d_ + 2)]; }
  const Lanes& noise_of(const Lanes* x) const { return x[d_]; }
  const Lanes& norm_of(const Lanes* x) const { return x[d_ + 1]; }

  void draw_signs(Draws& draws) {
    const std::size_t words = words_for(d_ + 1);
    bits_.resize((p_.n + 1) * words * group_size);
    draws.words(bits_);
    for (std::size_t i = 0; i <= p_.n; ++i) {
      Lanes* x = point(i);
      for (std::size_t k = 0; k <= d_; ++k) {
        const std::uint32_t* word = &bits_[(i * words + k / bits_per_word) * group_size];
        const double size = k < d_ ? p_.scales[k] : p_.noise;
        const std::uint32_t bit = 1U << (k % bits_per_word);
        each_lane([&](std::size_t l) { x[k][l] = (word[l] & bit) != 0 ? -size : size; });
      }
      x[d_ + 1].fill(p_.radius * p_.radius);
    }
  }

  void draw_rows(const Regression& table, Draws& draws) {
    bits_.resize((p_.n + 1) * group_size);
    draws.indices(bits_, static_cast<std::uint32_t>(2 * table.rows));  // a row and a sign
    for (std::size_t i = 0; i <= p_.n; ++i) {
      Lanes* x = point(i);
      for (std::size_t l = 0; l < group_size; ++l) {
        const std::uint32_t* drawn = &bits_[i * group_size + l];
        const std::size_t row = *drawn / 2;
        for (std::size_t k = 0; k < d_; ++k) x[k][l] = table.x[row * d_ + k];
        x[d_][l] = sign_at(drawn, 0) * table.residuals[row];
      }
      x[d_ + 1] = dot(x, x, d_);
    }
  }

  Lanes residuals(const Lanes* x, const std::vector<Lanes>& v, bool noisy) const {
    Lanes r = dot(x, v.data(), d_);
    if (noisy) each_lane([&](std::size_t l) { r[l] -= noise_of(x)[l]; });
    return r;
  }

  /// Makes the steps [begin, end), keeping the noise run's v at one of them, drawn for each lane.
  void train_stretch(std::size_t begin, std::size_t end, Draws& draws) {
    LanesOf<std::size_t> probe_at;
    for (auto& j : probe_at) {
      j = begin + static_cast<std::size_t>(draws.uniform() * static_cast<double>(end - begin));
    }
    std::size_t next_probe = begin;
    for (std::size_t j = begin; j < end; ++j) {
      if (j == next_probe) {
        next_probe = end;
        for (std::size_t l = 0; l < group_size; ++l) {
          if (probe_at[l] > j) next_probe = std::min(next_probe, probe_at[l]);
          for (std::size_t k = 0; probe_at[l] == j && k < d_; ++k)
            probed_[k][l] = v_[on_noise][k][l];
        }
      }
      const std::size_t in_batch = (j - begin) % batch_;
      if (in_batch == 0) {
        const std::size_t count = std::min(batch_, end - j) * group_size;
        draws.indices(std::span(indices_).first(count), static_cast<std::uint32_t>(p_.n));
        if (p_.sigma > 0) draws.normals(std::span(gaussians_).first(count * d_));
      }
      step(&indices_[in_batch * group_size], &gaussians_[in_batch * d_ * group_size]);
    }
  }

  void step(const std::uint32_t* index, const float* gaussians) {
    Lanes* const x = drawn_.data();
    Lanes* const x_neighbour = neighbours_.data();
    Lanes shared;
    LanesOf<const Lanes*> source;
    for (std::size_t l = 0; l < group_size; ++l) source[l] = point(index[l]);
    each_lane([&](std::size_t l) { shared[l] = static_cast<std::int32_t>(index[l]); });
    const Lanes* replacement = point(p_.n);
    for (std::size_t k = 0; k < d_ + 2; ++k) {
      each_lane([&](std::size_t l) {
        const double other = replacement[k][l];
        x[k][l] = source[l][k][l];
        x_neighbour[k][l] = shared[l] != 0 ? x[k][l] : other;
      });
    }

    const std::array<Lanes, runs> r = {
        residuals(x, v_[on_data], true), residuals(x, v_[on_signal], false),
        residuals(x, v_[on_noise], true), residuals(x_neighbour, v_[on_neighbour], true)};
    std::array<Lanes, runs> slope;
    const Phi phi = phi_;
    for (std::size_t run = 0; run < runs; ++run) {
      each_lane([&](std::size_t l) { slope[run][l] = phi.slope(r[run][l]); });
    }

    const double eta = p_.eta;
    const double least = p_.least_distance();
    each_lane([&](std::size_t l) {
      const double factor =
          squared_expansion(eta, slope[on_noise][l] - slope[on_neighbour][l],
                            r[on_noise][l] - r[on_neighbour][l], norm_of(x)[l], distance_[l]);
      const double counted = (shared[l] != 0) & (distance_[l] > least) ? factor : 0;
      expansion_[l] = counted > expansion_[l] ? counted : expansion_[l];
    });

    const double spread = p_.sigma / std::numbers::sqrt2;
    Lanes distance{};
    for (std::size_t k = 0; k < d_; ++k) {
      Lanes& data = v_[on_data][k];
      Lanes& signal = v_[on_signal][k];
      Lanes& noise = v_[on_noise][k];
      Lanes& neighbour = v_[on_neighbour][k];
      each_lane([&](std::size_t l) {
        const double kick = spread * gaussians[k * group_size + l];
        const double reach = eta * x[k][l];
        const double a = noise[l] + (kick - reach * slope[on_noise][l]);
        const double b = neighbour[l] + (kick - eta * x_neighbour[k][l] * slope[on_neighbour][l]);
        data[l] += kick - reach * slope[on_data][l];
        signal[l] += kick - reach * slope[on_signal][l];
        noise[l] = a;
        neighbour[l] = b;
        distance[l] += (a - b) * (a - b);
      });
    }
    distance_ = distance;
  }

  void measure_losses(std::array<double, scored_runs> Trajectory::*losses) {
    for (std::size_t run = 0; run < scored_runs; ++run) {
      Lanes total{};
      for (std::size_t i = 0; i < p_.n; ++i) {
        const Lanes r = residuals(point(i), v_[run], run != on_signal);
        each_lane([&](std::size_t l) { total[l] += phi_.value(r[l]); });
      }
      for (std::size_t l = 0; l < group_size; ++l) {
        (trajectories_[l].*losses)[run] = total[l] / static_cast<double>(p_.n);
      }
    }
  }

  template <class Slot>
  void probe(const std::vector<Lanes>& v, Slot slot_in) {
    Lanes squares{};
    Lanes losses{};
    std::fill(gradient_.begin(), gradient_.end(), Lanes{});
    for (std::size_t i = 0; i < p_.n; ++i) {
      const Lanes* x = point(i);
      const Lanes r = residuals(x, v, true);
      Lanes slope;
      each_lane([&](std::size_t l) {
        slope[l] = phi_.slope(r[l]);
        squares[l] += slope[l] * slope[l] * norm_of(x)[l];
        losses[l] += phi_.value(r[l]) * phi_.value(r[l]);
      });
      for (std::size_t k = 0; k < d_; ++k) {
        each_lane([&](std::size_t l) { gradient_[k][l] += slope[l] * x[k][l]; });
      }
    }
    const Lanes total = dot(gradient_.data(), gradient_.data(), d_);
    for (std::size_t l = 0; l < group_size; ++l) {
      slot_in(trajectories_[l]) = Probe::from_sums(p_.n, squares[l], total[l], losses[l]);
    }
  }

  const Problem& p_;
  const Phi phi_;
  const std::size_t d_;
  const std::size_t batch_;  // steps whose random numbers are drawn together
  std::vector<Lanes> sample_;
  std::vector<Lanes> drawn_;
  std::vector<Lanes> neighbours_;
  std::vector<Lanes> probed_;
  std::vector<Lanes> gradient_;
  std::array<std::vector<Lanes>, runs> v_;
  Lanes distance_{};
  Lanes expansion_{};
  std::vector<std::uint32_t> bits_;
  std::vector<std::uint32_t> indices_;
  std::vector<float> gaussians_;
  std::array<Trajectory, group_size> trajectories_;
};

void run(const Problem& problem, StreamKey key, std::uint64_t first, std::size_t count,
         const Kernel::Finish& finish) {
  std::visit(
      [&](auto phi) {
        Group group(problem, phi);
        for (std::size_t start = 0; start < count; start += group_size) {
          Draws draws(key, first + start);
          const Trajectory* trajectories = nullptr;
          vectorised([&] { trajectories = group.train(draws).data(); });
          for (std::size_t l = 0; l < std::min(group_size, count - start); ++l) {
            finish(start + l, trajectories[l], draws);
          }
        }
      },
      problem.loss);
}

}  // namespace

Kernel direct_kernel(const Problem& p) {
  const auto n = static_cast<double>(p.n);
  const auto d = static_cast<double>(p.d);
  const double step = 4 + d * (p.sigma > 0 ? 2.5 : 1.5);
  const double passes = static_cast<double>(p.stretches()) + 6;
  return {.cost = static_cast<double>(p.steps) * step + passes * n * (1 + d / 4),
          .bytes = sizeof(Lanes) * ((n + 16) * (d + 3) + 3 * passes),
          .run = run};
}

}  // namespace genbound::sgd
