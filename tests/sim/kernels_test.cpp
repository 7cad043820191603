// The tuned loops against plain ones, on the same random numbers.

#include <numeric>
#include <utility>

#include "sim/linear/problem.hpp"
#include "sim/online/trial.hpp"
#include "sim/sgd/sign_gram.hpp"
#include "sim/sgd/sines.hpp"
#include "tests/sim/support.hpp"
#include "theory/moments.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

using Rows = std::vector<std::vector<double>>;

double product_of(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The points that a `SignGram` takes from these draws.
Rows plain_points(std::size_t count, const std::vector<double>& scales, Draws& draws) {
  const std::size_t words = sgd::words_for(scales.size());
  std::vector<std::uint32_t> bits(count * words);
  draws.words(bits);
  Rows x(count, scales);
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t k = 0; k < scales.size(); ++k) x[i][k] *= sgd::sign_at(&bits[i * words], k);
  }
  return x;
}

/// Their squares add up to 1.
std::vector<double> falling_scales(std::size_t d) {
  std::vector<double> scales(d);
  for (std::size_t k = 0; k < d; ++k) {
    scales[k] = std::sqrt(2.0 * static_cast<double>(d - k) / static_cast<double>(d * (d + 1)));
  }
  return scales;
}

/// SGD on θ itself, with the Gram kernel's order of draws. Every step is probed.
sgd::Trajectory plain_trajectory(const sgd::Problem& p, Draws& draws) {
  using namespace sgd;
  const Rows x = plain_points(p.n + 1, p.scales, draws);
  std::vector<std::uint32_t> noise_bits(words_for(p.n + 1));
  draws.words(noise_bits);
  Rows v(runs, std::vector<double>(p.d));
  v[on_data][0] = v[on_signal][0] = -p.optimum[0];
  const auto residual = [&](std::size_t run, std::size_t i) {
    return product_of(x[i], v[run]) -
           (run == on_signal ? 0 : p.noise * sign_at(noise_bits.data(), i));
  };
  const auto slope = [&](std::size_t run, std::size_t i) {
    return std::visit([&](auto loss) { return loss.slope(residual(run, i)); }, p.loss);
  };
  Trajectory t;
  std::array<std::uint32_t, 256> indices{};
  for (std::size_t j = 0; j < p.steps; ++j) {
    draws.uniform();  // which step of its stretch is probed
    if (j % indices.size() == 0) draws.indices(indices, static_cast<std::uint32_t>(p.n));
    std::vector<double> gradient(p.d);
    double squares = 0;
    double losses = 0;
    for (std::size_t i = 0; i < p.n; ++i) {
      const double g = slope(on_noise, i);
      for (std::size_t k = 0; k < p.d; ++k) gradient[k] += g * x[i][k];
      squares += g * g;
      losses += std::pow(phi(p.loss, residual(on_noise, i)), 2);
    }
    t.probes.push_back(Probe::from_sums(p.n, squares, product_of(gradient, gradient), losses));

    const std::size_t i = indices[j % indices.size()];
    for (std::size_t run = 0; run < runs; ++run) {
      const std::size_t point = run == on_neighbour && i == 0 ? p.n : i;
      const double move = p.eta * slope(run, point);
      for (std::size_t k = 0; k < p.d; ++k) v[run][k] -= move * x[point][k];
    }
    const double before = std::exchange(t.stability, 0);
    for (std::size_t k = 0; k < p.d; ++k)
      t.stability += std::pow(v[on_noise][k] - v[on_neighbour][k], 2);
    if (i > 0 && before > 0)
      t.expansion_squared = std::max(t.expansion_squared, t.stability / before);
  }
  for (std::size_t run = 0; run < scored_runs; ++run) {
    t.v[run] = v[run];
    for (std::size_t i = 0; i < p.n; ++i)
      t.final_loss[run] += phi(p.loss, residual(run, i)) / static_cast<double>(p.n);
  }
  return t;
}

/// All that `plain_trajectory` measures.
std::vector<double> numbers_in(const sgd::Trajectory& t) {
  std::vector<double> all{t.stability, t.expansion_squared};
  all.insert(all.end(), t.final_loss.begin(), t.final_loss.end());
  for (const auto& v : t.v) all.insert(all.end(), v.begin(), v.end());
  for (const sgd::Probe& probe : t.probes)
    all.insert(all.end(), {probe.gradient, probe.variance, probe.loss_squared});
  return all;
}

}  // namespace

TEST_CASE("The Gram matrix from sign bits is the plain one, at every size", "[sim]") {
  const std::vector<double> scales = falling_scales(GENERATE(32, 45, 161));
  for (std::size_t points = 2; points <= 70; ++points) {
    sgd::SignGram gram(points, scales);
    Draws draws({3, 1}, points);
    gram.draw(draws);  // and the next draw must not depend on it
    Draws same = draws;
    gram.draw(draws);
    const Rows x = plain_points(points, scales, same);
    double error = 0;
    for (std::size_t i = 0; i < points; ++i) {
      for (std::size_t j = 0; j < points; ++j) {
        error += std::abs(gram.unit() * gram.products(i)[j] - product_of(x[i], x[j]));
      }
    }
    CAPTURE(points, scales.size());
    CHECK(error < 2e-8 * static_cast<double>(points * points));
  }
}

TEST_CASE("The Gram kernel makes the steps of plain SGD", "[sim]") {
  using Sizes = std::tuple<std::size_t, std::size_t, std::size_t>;
  const auto [n, d, steps] = GENERATE(Sizes{1, 32, 5}, Sizes{7, 33, 61}, Sizes{16, 64, 3},
                                      Sizes{33, 77, 263}, Sizes{131, 40, 130});
  const sgd::Loss loss = sgd::loss_named(GENERATE("squared", "huber", "cosine"), 0.3);
  sgd::Problem p{.loss = loss,
                 .n = n,
                 .d = d,
                 .steps = steps,
                 .eta = 0.6,
                 .sigma = 0,
                 .radius = 1,
                 .noise = 0.7,
                 .test_points = 1,
                 .probes = steps,
                 .scales = falling_scales(d),
                 .optimum = std::vector<double>(d)};
  p.optimum[0] = 1.5;
  CAPTURE(n, d, steps, loss.index());
  sgd::gram_kernel(p).run(p, {5, 6}, 0, 3, [&](std::size_t row, const sgd::Trajectory& t, Draws&) {
    Draws draws({5, 6}, row);
    const std::vector<double> expected = numbers_in(plain_trajectory(p, draws));
    const std::vector<double> found = numbers_in(t);
    REQUIRE(found.size() == expected.size());
    // The Gram matrix has nine digits.
    const auto agree = [](double a, double b) {
      return std::abs(a - b) < 1e-6 * (1 + std::abs(b));
    };
    CHECK(std::equal(found.begin(), found.end(), expected.begin(), agree));
  });
}

TEST_CASE("A group's sines match the standard library", "[sim]") {
  for (int start = -400; start < 400; start += 16) {
    Lanes x;
    Lanes found;
    for (std::size_t l = 0; l < group_size; ++l) x[l] = 0.173 * (start + static_cast<int>(l));
    sgd::sines(x.data(), found.data());
    for (std::size_t l = 0; l < group_size; ++l)
      CHECK(std::abs(found[l] - std::sin(x[l])) < 1.3e-13);
  }
}

TEST_CASE("Points that are counted as they are drawn have the world's law", "[sim]") {
  const std::size_t cells = GENERATE(1, 4, 7);
  const double noise = GENERATE(0.0, 0.3, 1.0);
  const auto world = online::World::synthetic(cells, 2, noise);
  Draws seeds({2, 2}, cells);
  BulkDraws draws(seeds);
  online::Counts sample(2 * cells);
  double total = 0;
  for (std::size_t count = 0; count < 500; ++count) {
    world.add_points(count, sample, draws);
    total += static_cast<double>(count);
    REQUIRE(std::reduce(sample.begin(), sample.end()) == total);
  }
  for (std::size_t slot = 0; slot < sample.size(); ++slot) {
    const double p =
        (world.rows_in_slot[slot] > 0 ? 1 - noise : noise) / static_cast<double>(cells);
    CAPTURE(cells, noise, slot);
    CHECK(std::abs(sample[slot] - total * p) <= 5 * std::sqrt(total * p * (1 - p)));
  }
}

TEST_CASE("The holdout's gain has the spread of so many fresh points", "[sim]") {
  // Without noise a table only gains cells, so a fresh point gains with the chance R_old − R_new.
  const auto world = online::World::synthetic(37, GENERATE(2, 5), 0);
  const online::Learner learner = online::make_learner("table", world, nullptr);
  online::ClassifierTrial trial(world, learner, {.n = 19, .added = 50, .holdout = 11});
  std::vector<double> surplus;
  for (std::uint64_t unit = 0; unit < 20000; ++unit) {
    Draws draws({4, 4}, unit);
    const online::Comparison c = trial.run(draws);
    const double p = c.old_model.risk - c.new_model.risk;
    surplus.push_back(std::pow(c.holdout_gain - p, 2) - p * (1 - p) / 11);
  }
  const Moments sample = Moments::of(surplus);
  CHECK(std::abs(sample.mean) < 5 * sample.standard_error());
}

TEST_CASE("The tridiagonal form's spectrum has Wishart's moments", "[sim]") {
  const std::size_t n = GENERATE(2, 3, 5, 37);
  const linear::Problem p{.n = n, .d = n + 3, .leading = {1}, .lambda_tail = 1, .optimum = {1}};
  linear::TridiagonalSampler sampler(p);
  linear::Spectrum spectrum(p);
  Rows sums(3);
  const auto size = static_cast<double>(n);
  for (std::uint64_t group = 0; group < 500; ++group) {
    Draws draws({9, 9}, group);
    sampler.draw_group(draws);
    for (std::size_t l = 0; l < group_size; ++l) {
      sampler.extract(l, draws, spectrum);
      for (auto& values : sums) values.push_back(0);
      for (std::size_t i = 0; i < n; ++i) {
        const double eigenvalue = size * spectrum.mu[i];
        sums[0].back() += eigenvalue;
        sums[1].back() += eigenvalue * eigenvalue;
        sums[2].back() += eigenvalue * std::pow(spectrum.columns[i], 2);
      }
    }
  }
  // tr W, tr W² and X₁ᵀWX₁, for W = XXᵀ.
  const auto d = static_cast<double>(p.d);
  const std::array expected{size * d, size * d * (size + d + 1), size * (size + d + 1)};
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const Moments sample = Moments::of(sums[i]);
    CAPTURE(n, i, sample.mean, expected[i]);
    CHECK(std::abs(sample.mean - expected[i]) < 5 * sample.standard_error());
  }
}
