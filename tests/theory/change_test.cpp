#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <functional>
#include <numbers>

#include "base/random.hpp"
#include "tests/catch.hpp"
#include "theory/monitor.hpp"

using namespace genbound;

namespace {

/// M_t as its definition reads, with a product for each size and each start.
double plain_wealth(const std::vector<double>& z, double w) {
  const auto unspent = [](std::size_t t) {
    return 1 / std::log(static_cast<double>(t) + std::numbers::e);
  };
  double wealth = unspent(z.size());
  for (int k = 1; k <= 16; ++k) {
    for (std::size_t j = 0; j < z.size(); ++j) {
      double bet = (unspent(j) - unspent(j + 1)) / 16;
      for (std::size_t i = j; i < z.size(); ++i) bet *= 1 + std::ldexp(1 / w, -k) * (z[i] - w);
      wealth += bet;
    }
  }
  return wealth;
}

Monitor change_monitor(double null_mean, double delta = 0.05, std::uint64_t restart_every = 0) {
  return Monitor({null_mean, delta, restart_every, false, Monitor::Test::change});
}

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

}  // namespace

TEST_CASE("The change detector's wealth is its definition's, through a rise and a fall",
          "[theory]") {
  Draws draws({24, 0}, 0);
  ChangeDetector detector(0.3);
  std::vector<double> z;
  // The wealth passes 2^300 and comes back, so it is rescaled both ways.
  for (const auto& [rows, lowest, width] :
       {std::tuple{40, 0.0, 0.6}, {330, 0.9, 0.1}, {700, 0.0, 0.02}}) {
    for (int row = 0; row < rows; ++row)
      detector.add(z.emplace_back(lowest + width * draws.uniform()), z.size());
    CHECK(detector.log_wealth() == Approx(std::log(plain_wealth(z, 0.3))).epsilon(1e-10));
    if (lowest > 0) CHECK(detector.log_wealth() > 300 * std::numbers::ln2);
  }
  for (int row = 0; row < 5000; ++row) detector.add(1, 0);
  CHECK((std::isfinite(detector.log_wealth()) && detector.log_wealth() > 3000));
}

TEST_CASE("At the limit, the change detector's expected wealth is exactly 1", "[theory]") {
  constexpr unsigned rows = 10;
  double expected = 0;
  for (unsigned path = 0; path < 1U << rows; ++path) {
    ChangeDetector detector(0.2);
    double chance = 1;
    for (unsigned row = 0; row < rows; ++row) {
      const bool wrong = (path >> row & 1U) != 0;
      detector.add(wrong ? 1 : 0, row);
      chance *= wrong ? 0.2 : 0.8;
    }
    expected += chance * std::exp(detector.log_wealth());
  }
  CHECK(expected == Approx(1).epsilon(1e-12));
}

TEST_CASE("Under several null laws, the change detector alarms less often than delta/2",
          "[theory]") {
  Draws draws({25, 0}, 0);
  const auto coin = [&](double p) { return draws.uniform() < p ? 1.0 : 0.0; };
  struct Law {
    const char* name;
    double mean;
    /// From the row before.
    std::function<double(double)> next;
    std::uint64_t restart_every = 0;
  };
  const std::vector<Law> laws{
      {"errors", 0.1, [&](double) { return coin(0.1); }},
      {"rare errors", 0.01, [&](double) { return coin(0.01); }},
      {"frequent errors", 0.8, [&](double) { return coin(0.8); }},
      {"skewed", 0.2, [&](double) { return std::pow(draws.uniform(), 4); }},
      {"paired", 0.5, [&](double) { return 0.5 + (coin(0.15) - coin(0.15)) / 2; }},
      {"dependent", 0.2, [&](double z) { return z > 0 ? coin(0.2) : coin(0.5) * 0.4; }},
      {"restarted", 0.1, [&](double) { return coin(0.1); }, 200}};
  constexpr int streams = 1000;
  constexpr double delta = 0.4;
  for (const Law& law : laws) {
    int alarms = 0;
    for (int s = 0; s < streams; ++s) {
      Monitor monitor = change_monitor(law.mean, delta, law.restart_every);
      for (double z = 0; monitor.rows() < 1000 && !monitor.alarm_row();)
        monitor.add(z = law.next(z));
      alarms += monitor.alarm_row() ? 1 : 0;
    }
    INFO(law.name);
    CHECK(alarms < delta / 2 * streams);
    CHECK(alarms > 0.01 * streams);  // and it is not idle
  }
}

TEST_CASE("A late rise is seen soon, and placed", "[theory]") {
  const auto [quiet, rate, longest] = GENERATE(
      table<double, double, double>({{1e5, 0.15, 1500}, {1e5, 0.3, 200}, {500, 0.15, 2200}}));
  Draws draws({26, 0}, 0);
  std::vector<double> delays;
  std::vector<double> misses;
  for (int s = 0; s < 61; ++s) {
    Monitor monitor = change_monitor(0.1);
    for (double row = 1; !monitor.alarm_row() && row < quiet + 20000; ++row)
      monitor.add(draws.uniform() < (row > quiet ? rate : 0.1) ? 1 : 0);
    REQUIRE(monitor.alarm_row());
    const double delay = static_cast<double>(*monitor.alarm_row()) - quiet;
    if (delay <= 0) continue;
    delays.push_back(delay);
    misses.push_back(std::abs(static_cast<double>(*monitor.change_row()) - quiet - 1));
  }
  REQUIRE(delays.size() > 50);
  CHECK(median_of(delays) <= longest);
  CHECK(median_of(misses) < median_of(delays) / 3);
}

TEST_CASE("Skipped rows and restarts leave the rows their numbers", "[theory]") {
  Monitor monitor = change_monitor(0.1, 0.05, GENERATE(0, 300));
  for (int row = 1; row <= 1100; ++row) row % 2 == 0 ? monitor.skip() : monitor.add(row > 1000);
  CHECK(monitor.change_row() == 1001);
  CHECK((monitor.rows() == 1100 && monitor.skipped_rows() == 550));
  CHECK(monitor.mean() == Approx(50.0 / 550));
}

TEST_CASE("A reference's limit is above its true mean", "[theory]") {
  std::vector<double> sample(400, 0);
  std::fill_n(sample.begin(), 40, 1);
  CHECK(cdf(boost::math::binomial(400, mean_upper_limit(sample, 0.02)), 40) == Approx(0.01));

  // Variance 0.04·400/399, in Maurer and Pontil's Theorem 4 at δ = 0.01.
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = i % 2 == 0 ? 0.1 : 0.5;
  CHECK(mean_upper_limit(sample, 0.02) ==
        Approx(0.3 + std::sqrt(0.08 * std::log(200) / 399) + 7 * std::log(200) / (3 * 399)));
}
