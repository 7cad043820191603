// The checker's error rates over many seeds, against rates computed exactly for its schedule.

#include <fmt/format.h>

#include <boost/math/distributions/binomial.hpp>

#include "tests/check/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

std::map<Verdict, double> count_verdicts(const Claim& planted, int seeds,
                                         const Schedule& schedule) {
  std::map<Verdict, double> counts;
  for (int seed = 1; seed <= seeds; ++seed) {
    ++counts[verify({planted}, {.seed = static_cast<std::uint64_t>(seed), .schedule = schedule})
                 .claims[0]
                 .verdict()];
  }
  return counts;
}

/// A two-sided binomial test, with a false-alarm rate of 0.001.
bool fits(double count, int seeds, double rate) {
  const boost::math::binomial law(seeds, rate);
  return cdf(law, count) > 0.0005 && (count == 0 || cdf(complement(law, count - 1)) > 0.0005);
}

bool is_calibrated(double p, int seeds, double holds, double violated,
                   const Schedule& schedule = {}) {
  auto counts = count_verdicts(
      claim("control", fmt::format("statement = 'P[coin] <= 0.05'\ngrid = {{ p = {} }}", p)), seeds,
      schedule);
  UNSCOPED_INFO("p = " << p << ": " << counts[Verdict::holds] << " hold, "
                       << counts[Verdict::violated] << " violated");
  return fits(counts[Verdict::holds], seeds, holds) &&
         fits(counts[Verdict::violated], seeds, violated);
}

}  // namespace

TEST_CASE("True and false bounds are told apart at the exact rates", "[check]") {
  CHECK(is_calibrated(0.025, 200, 1, 0));
  CHECK(is_calibrated(0.045, 200, 0.99989, 0.00011));
  CHECK(is_calibrated(0.055, 200, 0.00024, 0.99976));
  CHECK(is_calibrated(0.1, 200, 0, 1));
}

TEST_CASE("On the boundary, calibration catches a checker that spends all of alpha at every look",
          "[check][long]") {
  CHECK(is_calibrated(0.05, 400, 0.00374, 0.00323));
  CHECK_FALSE(is_calibrated(0.05, 400, 0.00374, 0.00323, {.share = [](int) { return 1.0; }}));
}

TEST_CASE("A false bound on a heavy-tailed mean is not accepted", "[check]") {
  // Student's interval alone accepts it on about a quarter of the seeds, at the first look.
  const Claim planted =
      claim("control", "statement = 'E[lognormal] <= 0.9 * exp(4.5)'\ngrid = { sigma = 3 }");
  CHECK(count_verdicts(planted, 300, {.max_trials = 4096})[Verdict::holds] <= 6);
}
