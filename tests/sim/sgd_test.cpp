#include <fmt/format.h>

#include <random>

#include "sim/table/population.hpp"
#include "tests/sim/support.hpp"
#include "theory/moments.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

using Vector = std::vector<double>;

double inner(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// The noise run and its neighbour, as the definitions read, with the standard library's generator.
struct PlainSgd {
  std::size_t n, d, steps;
  double eta, sigma;
  bool cosine;
  std::mt19937_64 random{5};
  static constexpr double noise = 0.7;

  double phi(double r) const { return cosine ? 1 - std::cos(r) : r * r / 2; }
  double slope(double r) const { return cosine ? std::sin(r) : r; }
  double sign() { return random() % 2 == 0 ? 1 : -1; }

  std::map<std::string, double> trial() {
    std::vector<Vector> x(n + 1, Vector(d));
    Vector y(n + 1);
    for (std::size_t i = 0; i <= n; ++i) {
      for (double& value : x[i]) value = sign() / std::sqrt(d);
      y[i] = sign() * noise;
    }
    std::map<std::string, double> out;
    Vector theta(d);
    Vector other(d);
    for (std::size_t j = 0; j < steps; ++j) {
      double squares = 0;
      Vector gradient(d);
      for (std::size_t i = 0; i < n; ++i) {
        const double g = slope(inner(x[i], theta) - y[i]);
        squares += g * g / static_cast<double>(n);
        for (std::size_t k = 0; k < d; ++k) gradient[k] += g * x[i][k] / static_cast<double>(n);
      }
      const double variance = squares - inner(gradient, gradient);
      out["grad_sum"] += squares;
      out["var_sum"] += variance;
      out["var_max"] = std::max(out["var_max"], variance);

      const std::size_t i = random() % n;
      const std::size_t swapped = i == 0 ? n : i;
      const double g = slope(inner(x[i], theta) - y[i]);
      const double g_other = slope(inner(x[swapped], other) - y[swapped]);
      const double before = out["stability"];
      double after = 0;
      for (std::size_t k = 0; k < d; ++k) {
        const double kick = sigma / std::sqrt(2) * std::normal_distribution()(random);
        theta[k] += kick - eta * g * x[i][k];
        other[k] += kick - eta * g_other * x[swapped][k];
        after += std::pow(theta[k] - other[k], 2);
      }
      out["stability"] = after;
      out["max_expansion"] =
          std::max(out["max_expansion"], i > 0 && before > 1e-18 ? std::sqrt(after / before) : 0);
    }
    for (std::size_t i = 0; i < n; ++i)
      out["drop_noi"] += (phi(noise) - phi(inner(x[i], theta) - y[i])) / static_cast<double>(n);
    return out;
  }
};

}  // namespace

TEST_CASE("Both kernels agree with SGD written out plainly", "[sim][long]") {
  // The last two go through the Gram matrix, with sizes that fill no tile or word.
  PlainSgd plain =
      GENERATE(PlainSgd{5, 3, 12, 0.6, 0.4, true}, PlainSgd{3, 35, 10, 0.3, 0.1, false},
               PlainSgd{19, 77, 30, 0.9, 0, false}, PlainSgd{4, 45, 25, 2.6, 0, true});
  std::map<std::string, Vector> samples;
  for (int trial = 0; trial < 2000; ++trial) {
    for (const auto& [name, value] : plain.trial()) samples[name].push_back(value);
  }
  const std::string common =
      fmt::format("n={} d={} steps={} eta={} sigma={} loss={} decay=0 noise=0.7", plain.n, plain.d,
                  plain.steps, plain.eta, plain.sigma, plain.cosine ? "cosine" : "squared");
  INFO(common);
  const Means every_step = simulate("sgld", parameters(common + " probes=30"), 20000);
  const Means two_probes = simulate("sgld", parameters(common + " probes=2"), 20000);
  for (const auto& [name, values] : samples) {
    const Moments sample = Moments::of(values);
    check_agrees(every_step.at(name), sample.mean, sample.standard_error());
    if (name != "var_max") check_agrees(two_probes.at(name), sample.mean, sample.standard_error());
  }
}

TEST_CASE("The closed forms agree with the simulation", "[sim]") {
  const std::string text =
      GENERATE("loss=squared d=1 n=5 steps=23 eta=0.3 sigma=0.2 radius=1.7 noise=0.6",
               "loss=squared d=1 n=2 steps=1 eta=0.45 sigma=0 radius=2",
               "loss=squared d=3 n=4 steps=1 eta=0.3 sigma=0.4 radius=1.5 noise=0.6",
               "loss=squared d=40 n=3 steps=1 eta=0.7 sigma=0 decay=1.5 signal=-2",
               "d=1 n=4 steps=1 eta=0.2 sigma=0.5 radius=2 noise=0.5");
  const auto simulator = find_simulator("sgld");
  const auto simulation = simulator->create(simulator->complete(parameters(text)), nullptr);
  const Means means = simulate("sgld", parameters(text), 200000);
  std::size_t known = 0;
  for (std::size_t q = 0; const double exact : simulation->exact_means()) {
    const std::string& name = simulation->quantities()[q++].name;
    if (std::isnan(exact)) continue;
    check_agrees(means.at(name), exact);
    ++known;
  }
  CHECK(known >= 8);
}

TEST_CASE("A table that lists the synthetic law gives the synthetic results", "[sim]") {
  // x = ±1 in two coordinates, which scales to ±1/√2, and y = 2x₁ ± 0.5.
  std::string csv = "a,b,y\n";
  for (int row = 0; row < 8; ++row) {
    const int a = row % 2 * 2 - 1;
    csv += fmt::format("{},{},{}\n", 10 + 3 * a, row / 2 % 2,
                       7 + std::sqrt(2.0) * a + (row < 4 ? 0.5 : -0.5));
  }
  const Population table = population(csv, "y");
  const std::string common =
      fmt::format("n=6 steps=20 eta=0.3 loss={}", GENERATE("squared", "huber", "cosine"));
  const Means synthetic = simulate("sgd", parameters(common + " d=2 decay=0"), 40000);
  check_all_agree(simulate("sgd", parameters(common), 40000, &table), synthetic);
  CHECK_FAILS(simulate("sgd", parameters("d=3"), 1, &table), "the table decides 'd'");
}
