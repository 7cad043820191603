#include "theory/interval.hpp"

#include "base/random.hpp"
#include "tests/catch.hpp"

using namespace genbound;

TEST_CASE("Interval arithmetic holds every value of its arguments", "[theory]") {
  Draws draws({7, 0}, 0);
  const auto pick = [&] {
    const double lo = 4 * draws.normal();
    const Interval range{lo, lo + std::exp(draws.normal())};
    return std::pair(range, range.lo + draws.uniform() * range.width());
  };
  std::size_t misses = 0;
  const auto expect = [&](Interval range, double value) {
    misses += std::isnan(value) || range.contains(value) ? 0 : 1;
  };
  for (int i = 0; i < 5000; ++i) {
    const auto [a, x] = pick();
    const auto [b, y] = pick();
    expect(a + b, x + y);
    expect(a - b, x - y);
    expect(a * b, x * y);
    expect(a / b, x / y);
    expect(interval::abs(a), std::abs(x));
    expect(interval::sqrt(a), std::sqrt(x));
    expect(interval::log(a), std::log(x));
    expect(interval::sin(a), std::sin(x));
    expect(interval::cos(a), std::cos(x));
    expect(interval::pow(a, b), std::pow(x, y));
    for (const double p : {-2.0, -1.0, 2.0, 3.0, 1.5})
      expect(interval::pow(a, Interval::point(p)), std::pow(x, p));
  }
  CHECK(misses == 0);
}

TEST_CASE("Intervals are no wider than they need be", "[theory]") {
  CHECK(interval::pow({-2, 1}, Interval::point(2)).lo == 0);
  CHECK(interval::pow({-2, 1}, Interval::point(2)).hi == 4);
  CHECK(interval::cos({0.1, 1}).hi == Approx(std::cos(0.1)));
  CHECK((non_negative * Interval::point(0)).hi == 0);
  CHECK_FALSE((unit_interval / unit_interval).bounded());
}

TEST_CASE("An interval's ends are rounded outward, and only where they are inexact", "[theory]") {
  const auto point = Interval::point;
  CHECK((point(0.5) + point(0.25)).width() == 0);
  CHECK((point(3) * point(-7) / point(4)).width() == 0);
  CHECK(interval::sqrt(point(9)).width() == 0);
  CHECK((point(1) + point(1e-30)).hi > 1);
  CHECK((point(1) - point(1e-30)).lo < 1);
  CHECK((point(1) / point(3)).hi > 1.0 / 3);  // the nearest double is under a third
  CHECK((point(1e-200) * point(1e-200)).hi > 0);
  CHECK((point(1e200) * point(1e200)).lo < infinity);
  CHECK((point(1e308) + point(1e308)).lo < infinity);
  CHECK(interval::exp(point(-1000)).hi > 0);
}
