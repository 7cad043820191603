// The closed forms for squared loss, against a sum over every sample and every sequence of picks.

#include <fmt/format.h>

#include <numeric>

#include "tests/sim/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

/// Only second moments of the Gaussians matter, so fair signs stand in for them.
class EveryTrial {
 public:
  static constexpr std::size_t n = 3;
  static constexpr double eta = 0.3, sigma = 0.4, radius = 1.5, noise = 0.7, signal = 2;

  EveryTrial(std::size_t d, std::size_t steps) : d_(d), steps_(steps) {
    for (std::size_t k = 1; k <= d; ++k) variances_.push_back(1 / static_cast<double>(k));
    const double total = std::accumulate(variances_.begin(), variances_.end(), 0.0);
    for (double& variance : variances_) variance *= radius * radius / total;
  }

  std::map<std::string, double> means() {
    const double count = std::pow(2, (n + 1) * (d_ + 1) + steps_ * d_) * std::pow(n, steps_);
    for (std::size_t number = 0; number < static_cast<std::size_t>(count); ++number) {
      digits_ = number;
      add_trial();
    }
    for (auto& [name, sum] : sums_) sum /= count;
    return sums_;
  }

 private:
  using Weights = std::vector<double>;
  struct Run {
    double signal, noise;
    Weights theta;
  };

  std::size_t digit(std::size_t base) { return std::exchange(digits_, digits_ / base) % base; }
  double sign() { return digit(2) == 0 ? 1 : -1; }

  double residual(const Run& run, std::size_t i) const {
    return std::inner_product(x_[i].begin(), x_[i].end(), run.theta.begin(), 0.0) -
           run.signal * x_[i][0] - run.noise * signs_[i];
  }
  double train_loss(const Run& run) const {
    double total = 0;
    for (std::size_t i = 0; i < n; ++i) total += std::pow(residual(run, i), 2) / (2 * n);
    return total;
  }
  double excess(const Run& run) const {
    double total = 0;
    for (std::size_t k = 0; k < d_; ++k)
      total += variances_[k] * std::pow(run.theta[k] - (k == 0 ? run.signal : 0), 2) / 2;
    return total;
  }
  void add_gradients(const Run& run, const std::string& suffix) {
    for (std::size_t k = 0; k < d_; ++k) {
      double mean = 0;
      double square = 0;
      for (std::size_t i = 0; i < n; ++i) {
        mean += residual(run, i) * x_[i][k] / n;
        square += std::pow(residual(run, i) * x_[i][k], 2) / n;
      }
      sums_["grad" + suffix] += square;
      sums_["var" + suffix] += square - mean * mean;
    }
  }

  void add_trial() {
    for (std::size_t i = 0; i <= n; ++i) {
      x_[i].clear();
      for (const double variance : variances_) x_[i].push_back(sign() * std::sqrt(variance));
      signs_[i] = sign();
    }
    const Weights zero(d_);
    Run data{signal, noise, zero}, sig{signal, 0, zero}, noi{0, noise, zero}, other = noi;
    const double initial_sig = train_loss(sig);
    const double initial_noi = train_loss(noi);
    for (std::size_t j = 0; j < steps_; ++j) {
      add_gradients(noi, "_sum");
      const std::size_t pick = digit(n);
      Weights kick(d_);
      for (double& each : kick) each = sign() * sigma / std::sqrt(2);
      for (Run* run : {&data, &sig, &noi, &other}) {
        const std::size_t i = run == &other && pick == 0 ? n : pick;
        const double r = residual(*run, i);
        for (std::size_t k = 0; k < d_; ++k) run->theta[k] += kick[k] - eta * r * x_[i][k];
      }
    }
    add_gradients(noi, "_last");
    for (std::size_t k = 0; k < d_; ++k)
      sums_["stability"] += std::pow(noi.theta[k] - other.theta[k], 2);
    sums_["excess"] += excess(data);
    sums_["excess_sig"] += excess(sig);
    sums_["excess_noi"] += excess(noi);
    sums_["train_loss"] += train_loss(data);
    sums_["test_loss"] += initial_noi + excess(data);
    sums_["gap"] += initial_noi + excess(data) - train_loss(data);
    sums_["gap_noi"] += initial_noi + excess(noi) - train_loss(noi);
    sums_["drop_noi"] += initial_noi - train_loss(noi);
    sums_["fit_noi"] += 1 - train_loss(noi) / initial_noi;
    sums_["fit_sig"] += 1 - train_loss(sig) / initial_sig;
  }

  std::size_t d_, steps_;
  std::size_t digits_ = 0;
  Weights variances_;
  /// Point n replaces point 0 in the neighbouring sample.
  std::array<Weights, n + 1> x_;
  std::array<double, n + 1> signs_{};
  std::map<std::string, double> sums_;
};

}  // namespace

TEST_CASE("The closed forms agree with a sum over every trial", "[sim]") {
  const auto [d, steps] = GENERATE(table<std::size_t, std::size_t>({{1, 3}, {2, 1}}));
  const auto simulator = find_simulator("sgld");
  const Parameters given = parameters(fmt::format(
      "loss=squared n=3 d={} steps={} eta=0.3 sigma=0.4 radius=1.5 noise=0.7 signal=2", d, steps));
  const auto simulation = simulator->create(simulator->complete(given), nullptr);
  const std::vector<double> exact = simulation->exact_means();
  for (const auto& entry : EveryTrial(d, steps).means()) {
    INFO(given.text() << ": " << entry.first);
    CHECK(exact.at(simulation->column_of(entry.first)) == Approx(entry.second).epsilon(1e-9));
  }
}
