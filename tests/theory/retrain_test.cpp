#include <boost/math/distributions/binomial.hpp>

#include "base/random.hpp"
#include "tests/catch.hpp"
#include "theory/correlation.hpp"
#include "theory/monitor.hpp"
#include "theory/planner.hpp"

using namespace genbound;

namespace {

/// The sign test's power as its definition reads.
double plain_power(int k, const planner::Question& q) {
  using boost::math::binomial;
  const auto at_least = [](int j, double p, int c) {
    return c > j ? 0 : cdf(complement(binomial(j, p), c - 1));
  };
  double power = 0;
  for (int j = 1, c = 1; j <= k; ++j) {
    while (at_least(j, 0.5, c) > q.delta) ++c;
    power += pdf(binomial(k, q.disagreement), j) *
             at_least(j, 0.5 + q.epsilon / (2 * q.disagreement), c);
  }
  return power;
}

template <class Next>
Monitor watched(Monitor::Options options, int rows, Next next) {
  Monitor monitor(options);
  for (int row = 0; row < rows; ++row) monitor.add(next(row));
  return monitor;
}

}  // namespace

TEST_CASE("The sign test's size is the first that a plain scan finds", "[theory]") {
  Draws draws({21, 0}, 0);
  for (int i = 0; i < 12; ++i) {
    planner::Question q{
        .n = 1, .delta = 0.01 + 0.2 * draws.uniform(), .power = 0.3 + 0.6 * draws.uniform()};
    q.disagreement = i % 4 == 0 ? 1 : 0.3 + 0.7 * draws.uniform();
    q.epsilon = q.disagreement * (i % 5 == 0 ? 1 : 0.35 + 0.6 * draws.uniform());
    int k = 1;
    while (plain_power(k, q) < q.power) ++k;
    const auto found = planner::sign_test(q);
    CHECK(found->samples == k);
    CHECK(found->power == Approx(plain_power(k, q)).epsilon(1e-10));
  }
}

TEST_CASE("Looked at after every row, null streams alarm less often than delta/2", "[theory]") {
  constexpr int streams = 1500;
  Draws draws({22, 0}, 0);
  const std::uint64_t restart = GENERATE(0, 400);
  int alarms = 0;
  for (int s = 0; s < streams; ++s) {
    const Monitor::Options options{
        .null_mean = 0.1, .delta = 0.2, .restart_every = restart, .keeps_rows = false};
    alarms +=
        watched(options, 3000, [&](int) { return draws.uniform() < 0.1; }).alarm_row() ? 1 : 0;
  }
  CHECK(alarms < 0.1 * streams);
  CHECK(alarms > 0.02 * streams);  // and it is not idle
}

TEST_CASE("The confidence sequence covers a constant mean, and agrees with the alarm", "[theory]") {
  Draws draws({23, 0}, 0);
  int misses = 0;
  for (int s = 0; s < 200; ++s) {
    const Monitor monitor = watched({.null_mean = 0.27, .delta = 0.1}, 400,
                                    [&](int) { return std::pow(draws.uniform(), 2); });
    bool covered = true;
    for (std::size_t t = 1; t <= 400; t *= 2)
      covered = covered && monitor.interval(t).contains(1.0 / 3);
    misses += covered ? 0 : 1;
    if (const auto row = monitor.alarm_row())
      CHECK((monitor.interval(*row).lo >= 0.27 && monitor.interval(*row - 1).lo < 0.27));
  }
  CHECK(misses <= 20);
}

TEST_CASE("A restart forgets a long quiet period", "[theory]") {
  const auto shifting = [](int row) { return row % (row < 20000 ? 10 : 6) == 0 ? 1.0 : 0.0; };
  const Monitor restarted = watched({.null_mean = 0.1, .restart_every = 2000}, 40000, shifting);
  CHECK((restarted.alarm_row() > 20000 && restarted.alarm_row() < 22000));
  CHECK(watched({.null_mean = 0.1}, 40000, shifting).alarm_row() > 24000);
  CHECK(restarted.block_rows() == 2000);
  CHECK(restarted.threshold() == Approx(std::log(2 * 20 * 21 / 0.05)));
}

TEST_CASE("Kendall's tau-b matches SciPy's example", "[theory]") {
  CHECK(kendall(std::vector<double>{12, 2, 1, 12, 2}, std::vector<double>{1, 4, 7, 1, 0}) ==
        Approx(-0.47140452));
}
