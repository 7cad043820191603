#include "theory/confidence.hpp"

#include <numeric>

#include "base/random.hpp"
#include "tests/catch.hpp"
#include "theory/binomial.hpp"

using namespace genbound;

TEST_CASE("Clopper-Pearson matches SciPy and its closed forms", "[theory]") {
  const Interval five = confidence::clopper_pearson(5, 100, 0.05);
  CHECK(five.lo == Approx(0.0164319).margin(1e-7));
  CHECK(five.hi == Approx(0.1128349).margin(1e-7));
  const Interval none = confidence::clopper_pearson(0, 1000, 0.01);
  CHECK(none.lo == 0);
  CHECK(none.hi == Approx(1 - std::pow(0.005, 1e-3)));
  CHECK(confidence::trials_to_certify(none.hi, 0.01) == Approx(1000));
  CHECK(confidence::clopper_pearson(10, 10, 0.01).lo == Approx(std::pow(0.005, 0.1)));
}

TEST_CASE("Intervals for a mean have their textbook widths", "[theory]") {
  const Moments sample = Moments::of(std::vector<double>{1, 2, 3, 4, 5});
  CHECK(confidence::student(sample, 0.01).hi == Approx(3 + 4.604094871 * std::sqrt(0.5)));
  const double log_term = std::log(400);
  CHECK(confidence::empirical_bernstein(sample, 6, 0.01).lo ==
        Approx(3 - std::sqrt(log_term) - 3.5 * log_term));

  // α = e^−1 asks for 8 blocks, here of two groups of 5 values; one wild group moves nothing.
  std::vector<double> sums(16, 10);
  sums[3] = 1e9;
  const Interval median = confidence::median_of_means(sums, 5, 40, 0.37);
  CHECK(median.lo == Approx(2 - 4));
  CHECK(median.hi == Approx(2 + 4));
}

TEST_CASE("A quantile's interval lies between SciPy's binomial ranks", "[theory]") {
  std::vector<double> ranks(1000);
  std::iota(ranks.rbegin(), ranks.rend(), 1);
  const auto [value, interval] = confidence::quantile(ranks, 0.95, 0.01);
  CHECK(value == 950);
  CHECK((interval.lo >= 930 && interval.lo <= 931));
  CHECK((interval.hi >= 968 && interval.hi <= 969));
}

TEST_CASE("Merged moments equal those of the whole sample", "[theory]") {
  Draws draws({1, 2}, 3);
  std::vector<double> values(1000);
  for (double& x : values) x = 1e6 + draws.normal();
  Moments merged;
  for (std::size_t at = 0; at < 1000; at += 125)
    merged.merge(Moments::of(std::span(values).subspan(at, 125)));
  const Moments whole = Moments::of(values);
  CHECK(merged.mean == Approx(whole.mean).epsilon(1e-14));
  CHECK(merged.variance() == Approx(whole.variance()).epsilon(1e-9));
  CHECK(merged.max == whole.max);
}

TEST_CASE("Far binomial tails match SciPy", "[theory]") {
  const auto tail = [](double p, std::int64_t from) {
    const CountLaw law = binomial_law(1000, p, 1e-300);
    return std::accumulate(law.probabilities.begin() + (from - law.first), law.probabilities.end(),
                           0.0);
  };
  CHECK(tail(0.5, 612) == Approx(7.15374e-13).epsilon(1e-6));
  CHECK(tail(0.5, 576) == Approx(8.60117e-7).epsilon(1e-6));
  CHECK(tail(0.1, 0) == Approx(1).epsilon(1e-12));
}
