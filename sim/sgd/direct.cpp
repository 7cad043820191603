// SGD and SGLD on θ itself, with a group of trials side by side in the vector lanes.

#include <optional>

#include "base/bulk_draws.hpp"
#include "sim/sgd/sample.hpp"
#include "sim/sgd/sines.hpp"

namespace genbound::sgd {
namespace {

/// A step is made for eight lanes at a time, whose four runs fill eight registers. Entry 2·run +
/// part has the lanes from 4·part on.
using HalfGroup = std::array<Four, 2 * runs>;

template <class Phi>
[[gnu::always_inline]] inline void slopes_at(const Phi& phi, const Lanes& r, Lanes& out) {
  if constexpr (std::is_same_v<Phi, Cosine>) {
    sines(r.data(), out.data());
  } else {
    each_lane([&, phi](std::size_t l) { out[l] = phi.slope(r[l]); });
  }
}

template <class Phi>
[[gnu::always_inline]] inline void losses_at(const Phi& phi, const Lanes& r, Lanes& out) {
  if constexpr (std::is_same_v<Phi, Cosine>) {
    each_lane([&](std::size_t l) { out[l] = r[l] / 2; });
    sines(out.data(), out.data());
    each_lane([&](std::size_t l) { out[l] *= 2 * out[l]; });
  } else {
    each_lane([&, phi](std::size_t l) { out[l] = phi.value(r[l]); });
  }
}

template <class Phi>
class Group {
 public:
  Group(const Problem& problem, Phi phi)
      : points_(problem),
        neighbours_(problem),
        replacements_(problem),
        p_(problem),
        phi_(phi),
        d_(problem.d),
        batch_(std::max<std::size_t>(1, 128 / d_)),
        samples_(p_),
        probed_(d_),
        gradient_(d_),
        indices_(batch_ * group_size),
        chosen_(batch_ * samples_.words() * group_size),
        gaussians_(batch_ * d_ * group_size) {
    spread_.fill(p_.sigma / std::numbers::sqrt2);
    for (auto& v : v_) v.resize(d_);
    for (Trajectory& trajectory : trajectories_) {
      trajectory.probes.resize(p_.stretches());
      for (auto& v : trajectory.v) v.resize(d_);
    }
  }

  const std::array<Trajectory, group_size>& train(Draws& draws) {
    samples_.draw(draws);
    samples_.load(p_.n, replacements_);
    if (p_.sigma > 0) bulk_.emplace(draws);
    for (std::size_t k = 0; k < d_; ++k) {
      for (std::size_t run = 0; run < runs; ++run)
        v_[run][k].fill(run < on_noise ? -p_.optimum[k] : 0);
    }
    distance_ = expansion_ = {};
    measure_losses(&Trajectory::initial_loss);
    keep(probe(v_[on_noise]), [](Trajectory& t) -> Probe& { return t.first; });
    for (std::size_t stretch = 0; stretch < p_.stretches(); ++stretch) {
      train_stretch(p_.stretch_start(stretch), p_.stretch_start(stretch + 1), draws);
      keep(probe(probed_), [stretch](Trajectory& t) -> Probe& { return t.probes[stretch]; });
    }
    measure_losses(&Trajectory::final_loss);
    keep(probe(v_[on_noise]), [](Trajectory& t) -> Probe& { return t.last; });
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
  using Probes = std::array<Probe, group_size>;

  Lanes residuals(const Points& points, const std::vector<Lanes>& v, bool noisy) const {
    Lanes r = dot(points.x, v);
    if (noisy) each_lane([&](std::size_t l) { r[l] -= points.noise[l]; });
    return r;
  }

  /// Makes the steps [begin, end), keeping the noise run's v at one of them, drawn for each lane.
  void train_stretch(std::size_t begin, std::size_t end, Draws& draws) {
    LanesOf<std::size_t> probe_at;
    for (auto& j : probe_at) {
      j = begin + static_cast<std::size_t>(draws.uniform() * static_cast<double>(end - begin));
    }
    std::size_t next_probe = begin;
    for (std::size_t j = begin, in_batch = 0; j < end; ++j, ++in_batch) {
      if (j == next_probe) {
        next_probe = end;
        for (std::size_t l = 0; l < group_size; ++l) {
          if (probe_at[l] > j) next_probe = std::min(next_probe, probe_at[l]);
          for (std::size_t k = 0; probe_at[l] == j && k < d_; ++k)
            probed_[k][l] = v_[on_noise][k][l];
        }
      }
      if (in_batch == batch_) in_batch = 0;
      if (in_batch == 0) draw_batch(std::min(batch_, end - j) * group_size, draws);
      step(in_batch);
    }
  }

  void draw_batch(std::size_t count, Draws& draws) {
    const auto indices = std::span(indices_).first(count);
    if (bulk_) {
      bulk_->indices(indices, static_cast<std::uint32_t>(p_.n));
      bulk_->normals(std::span(gaussians_).first(count * d_));
    } else {
      draws.indices(indices, static_cast<std::uint32_t>(p_.n));
    }
    samples_.gather(indices, chosen_.data());
  }

  /// Step j of the batch.
  [[gnu::always_inline]] void step(std::size_t j) {
    const std::uint32_t* const words = &chosen_[j * samples_.words() * group_size];
    if (p_.table != nullptr) samples_.spell(words, points_);
    each_lane([&, index = &indices_[j * group_size]](std::size_t l) {
      shared_[l] = index[l] != 0 ? ~0ULL : 0;
    });
    for (std::size_t half = 0; half < group_size; half += 8) {
      HalfGroup r;
      if (p_.table != nullptr) {
        residuals_at_rows(half, r);
      } else {
        residuals_at_signs(half, words, r);
      }
      GENBOUND_UNROLLED
      for (std::size_t i = 0; i < r.size(); ++i)
        *four_at(&residuals_[i / 2][half + 4 * (i % 2)]) = r[i];
    }
    GENBOUND_ROLLED
    for (std::size_t run = 0; run < runs; ++run) slopes_at(phi_, residuals_[run], slopes_[run]);
    Lanes inverse_distance;
    each_lane([&, least = least_distance_](std::size_t l) {
      const double inverse = 1 / distance_[l];
      inverse_distance[l] = distance_[l] > least ? inverse : 0;
    });
    for (std::size_t half = 0; half < group_size; half += 8)
      update(half, &gaussians_[j * d_ * group_size]);
    note_expansion(inverse_distance);
  }

  [[gnu::always_inline]] const FourBits& shared_at(std::size_t lane) const {
    return *reinterpret_cast<const FourBits*>(&shared_[lane]);
  }

  /// Each run's v, from one of the lanes on. Coordinate k is at k·group_size.
  [[gnu::always_inline]] std::array<double*, runs> iterates(std::size_t lane) {
    return {&v_[0][0][lane], &v_[1][0][lane], &v_[2][0][lane], &v_[3][0][lane]};
  }

  /// r += x·v in each run, for the coordinate and the lanes at `at`.
  [[gnu::always_inline]] static void add_products(const std::array<double*, runs>& v,
                                                  std::size_t at, std::size_t part, const Four& x,
                                                  const Four& x_neighbour, HalfGroup& r) {
    GENBOUND_UNROLLED
    for (std::size_t run = 0; run < runs; ++run) {
      r[2 * run + part] += (run == on_neighbour ? x_neighbour : x) * *four_at(v[run] + at);
    }
  }

  [[gnu::always_inline]] static void start_residuals(std::size_t part, const Four& noise,
                                                     const Four& neighbours_noise, HalfGroup& r) {
    r[2 * on_data + part] = r[2 * on_noise + part] = -noise;
    r[2 * on_signal + part] = Four{};
    r[2 * on_neighbour + part] = -neighbours_noise;
  }

  /// At `points_`, which also gives `neighbours_`.
  [[gnu::always_inline]] void residuals_at_rows(std::size_t half, HalfGroup& r) {
    const auto v = iterates(half);
    GENBOUND_UNROLLED
    for (std::size_t part = 0; part < 2; ++part) {
      const std::size_t l = half + 4 * part;
      Four other;
      select_lanes(shared_at(l), *four_at(&points_.noise[l]), *four_at(&replacements_.noise[l]),
                   other);
      start_residuals(part, *four_at(&points_.noise[l]), other, r);
    }
    for (std::size_t k = 0; k < d_; ++k) {
      GENBOUND_UNROLLED
      for (std::size_t part = 0; part < 2; ++part) {
        const std::size_t l = half + 4 * part;
        const Four x = *four_at(&points_.x[k][l]);
        Four other;
        select_lanes(shared_at(l), x, *four_at(&replacements_.x[k][l]), other);
        *four_at(&neighbours_.x[k][l]) = other;
        add_products(v, k * group_size + 4 * part, part, x, other, r);
      }
    }
  }

  /// At the points with these words, which it spells out into `points_` and `neighbours_` on its
  /// way.
  [[gnu::always_inline]] void residuals_at_signs(std::size_t half, const std::uint32_t* words,
                                                 HalfGroup& r) {
    const auto v = iterates(half);
    const std::size_t d = d_;
    const double* const scales = p_.scales.data();
    double* const points = &points_.x[0][half];
    double* const neighbours = &neighbours_.x[0][half];
    std::array<FourBits, 2> own;
    std::array<FourBits, 2> other;
    const auto load_word =
        [&, spare = samples_.words_of(p_.n) ](std::size_t w) __attribute__((always_inline)) {
      GENBOUND_UNROLLED
      for (std::size_t part = 0; part < 2; ++part) {
        widen(words + w * group_size + half + 4 * part, own[part]);
        widen(spare + w * group_size + half + 4 * part, other[part]);
        other[part] ^= (other[part] ^ own[part]) & shared_at(half + 4 * part);
      }
    };
    Four x;
    Four x_neighbour;
    const auto spell = [&](std::size_t part, std::size_t bit, double size)
        __attribute__((always_inline)) {
      const auto sizes = FourBits(Four{size, size, size, size});
      constexpr std::uint64_t sign = 1ULL << 63U;
      x = Four(sizes | (own[part] << (63 - bit) & sign));
      x_neighbour = Four(sizes | (other[part] << (63 - bit) & sign));
    };
    load_word(d / bits_per_word);
    GENBOUND_UNROLLED
    for (std::size_t part = 0; part < 2; ++part) {
      spell(part, d % bits_per_word, p_.noise);
      start_residuals(part, x, x_neighbour, r);
    }
    // Backwards, to go on in the word that has the noise.
    for (std::size_t k = d; k-- > 0;) {
      if (k % bits_per_word == bits_per_word - 1) [[unlikely]]
        load_word(k / bits_per_word);
      const double scale = scales[k];
      GENBOUND_UNROLLED
      for (std::size_t part = 0; part < 2; ++part) {
        const std::size_t at = k * group_size + 4 * part;
        spell(part, k % bits_per_word, scale);
        add_products(v, at, part, x, x_neighbour, r);
        *four_at(points + at) = x;
        *four_at(neighbours + at) = x_neighbour;
      }
    }
  }

  /// Counts the lanes whose point is shared and whose runs were apart.
  [[gnu::always_inline]] void note_expansion(const Lanes& inverse_distance) {
    each_lane([&, eta = p_.eta](std::size_t l) {
      const double change = distance_change(eta, slopes_[on_noise][l] - slopes_[on_neighbour][l],
                                            residuals_[on_noise][l] - residuals_[on_neighbour][l],
                                            points_.squared_norm[l]);
      const double factor = 1 + change * inverse_distance[l];
      const double if_apart = inverse_distance[l] > 0 ? factor : 0;
      const auto counted =
          std::bit_cast<double>(std::bit_cast<std::uint64_t>(if_apart) & shared_[l]);
      expansion_[l] = counted > expansion_[l] ? counted : expansion_[l];
    });
  }

  /// v ← v − η φ′ x + the kick, in each run.
  [[gnu::always_inline]] void update(std::size_t half, const float* gaussians) {
    const auto v = iterates(half);
    const Four spread = *four_at(spread_.data());
    const double* const points = &points_.x[0][half];
    const double* const neighbours = &neighbours_.x[0][half];
    HalfGroup moves;
    GENBOUND_UNROLLED
    for (std::size_t i = 0; i < moves.size(); ++i)
      moves[i] = p_.eta * *four_at(&slopes_[i / 2][half + 4 * (i % 2)]);
    std::array<Four, 2> distance{};
    for (std::size_t first = 0, end = d_ * group_size; first < end; first += group_size) {
      GENBOUND_UNROLLED
      for (std::size_t part = 0; part < 2; ++part) {
        const std::size_t at = first + 4 * part;
        Four kick;
        convert(gaussians + half + at, kick);
        kick = spread * kick + 0.0;  // the sum keeps the product from being repeated in each run
        const Four x = *four_at(points + at);
        std::array<Four, runs> moved;
        GENBOUND_UNROLLED
        for (std::size_t run = 0; run < runs; ++run) {
          moved[run] =
              *four_at(v[run] + at) + kick -
              moves[2 * run + part] * (run == on_neighbour ? *four_at(neighbours + at) : x);
          *four_at(v[run] + at) = moved[run];
        }
        const Four apart = moved[on_noise] - moved[on_neighbour];
        distance[part] += apart * apart;
      }
    }
    *four_at(&distance_[half]) = distance[0];
    *four_at(&distance_[half + 4]) = distance[1];
  }

  void measure_losses(std::array<double, scored_runs> Trajectory::*losses) {
    vectorised([&] {
      std::array<Lanes, scored_runs> totals{};
      for (std::size_t i = 0; i < p_.n; ++i) {
        samples_.load(i, points_);
        for (std::size_t run = 0; run < scored_runs; ++run) {
          Lanes loss;
          losses_at(phi_, residuals(points_, v_[run], run != on_signal), loss);
          each_lane([&](std::size_t l) { totals[run][l] += loss[l]; });
        }
      }
      for (std::size_t run = 0; run < scored_runs; ++run) {
        for (std::size_t l = 0; l < group_size; ++l) {
          (trajectories_[l].*losses)[run] = totals[run][l] / static_cast<double>(p_.n);
        }
      }
    });
  }

  Probes probe(const std::vector<Lanes>& v) {
    Probes probes;
    vectorised([&] {
      Lanes squares = zero_lanes();
      Lanes losses = zero_lanes();
      std::fill(gradient_.begin(), gradient_.end(), Lanes{});
      for (std::size_t i = 0; i < p_.n; ++i) {
        samples_.load(i, points_);
        const Lanes r = residuals(points_, v, true);
        Lanes slope;
        Lanes loss;
        slopes_at(phi_, r, slope);
        losses_at(phi_, r, loss);
        each_lane([&](std::size_t l) {
          squares[l] += slope[l] * slope[l] * points_.squared_norm[l];
          losses[l] += loss[l] * loss[l];
        });
        for (std::size_t k = 0; k < d_; ++k) {
          each_lane([&slope, &sum = gradient_[k], &x = points_.x[k]](std::size_t l) {
            sum[l] += slope[l] * x[l];
          });
        }
      }
      const Lanes total = dot(gradient_, gradient_);
      for (std::size_t l = 0; l < group_size; ++l) {
        probes[l] = Probe::from_sums(p_.n, squares[l], total[l], losses[l]);
      }
    });
    return probes;
  }

  template <class Slot>
  void keep(const Probes& probes, Slot slot_in) {
    for (std::size_t l = 0; l < group_size; ++l) slot_in(trajectories_[l]) = probes[l];
  }

  std::array<Lanes, runs> residuals_{};
  std::array<Lanes, runs> slopes_{};
  /// All ones where the neighbour steps on the same point.
  LanesOf<std::uint64_t> shared_{};
  /// σ/√2 in every lane.
  Lanes spread_{};
  Lanes distance_{};
  Lanes expansion_{};
  Points points_;
  Points neighbours_;
  Points replacements_;
  const Problem& p_;
  const Phi phi_;
  const std::size_t d_;
  const std::size_t batch_;  // steps whose random numbers are drawn together
  Samples samples_;

  std::vector<Lanes> probed_;
  std::vector<Lanes> gradient_;
  std::array<std::vector<Lanes>, runs> v_;

  AlignedVector<std::uint32_t> indices_;
  /// The points at those indices.
  AlignedVector<std::uint32_t> chosen_;
  /// Only with Gaussians.
  std::optional<BulkDraws> bulk_;
  AlignedVector<float> gaussians_;
  const double least_distance_ = std::max(p_.least_distance(), std::numeric_limits<double>::min());
  std::array<Trajectory, group_size> trajectories_;
};

void run_direct(const Problem& problem, StreamKey key, std::uint64_t first, std::size_t count,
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
          .bytes = 2 * n * (d + 33) + sizeof(Lanes) * (14 * d + 3 * passes),
          .run = run_direct};
}

}  // namespace genbound::sgd
