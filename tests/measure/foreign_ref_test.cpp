// REF for a learner that another library trains.

#include "measure/foreign/estimator_ref.hpp"
#include "tests/support.hpp"
#include "theory/moments.hpp"

namespace genbound::test {

TEST_CASE("A foreign regressor gets Gaussian labels like its own", "[measure]") {
  TrainingLabels real;
  for (int i = 0; i < 4000; ++i) real.values.push_back(i % 2 == 0 ? 7 : 13);
  std::vector<Moments> seen;
  // It goes half of the way from the mean to a real label, and learns nothing of noise.
  const ForeignEstimator halfway{false, [&](std::vector<double> labels) {
                                   seen.push_back(Moments::of(labels));
                                   for (double& y : labels) y = seen.size() == 1 ? 5 + y / 2 : 10;
                                   return labels;
                                 }};
  const LearnerRef result = ref_from_estimator(real, halfway, std::nullopt, {.repeats = 2}).learner;
  CHECK(result.fits.at(0).loss.initial == Approx(9));
  CHECK(result.ref.ref == Approx(0.25));
  REQUIRE(seen.size() == 3);
  CHECK(seen[1].mean != seen[2].mean);
  CHECK(std::abs(seen[2].mean - 10) < 0.2);
  CHECK(std::abs(seen[2].variance() - 9) < 0.8);
}

TEST_CASE("A foreign classifier's losses are those worked out on paper", "[measure]") {
  const TrainingLabels real{2, {0, 1, 1, 1}};
  ForeignEstimator constant{true, [](const std::vector<double>& /*labels*/) {
                              return std::vector{0.2, 0.8, 0.2, 0.8, 0.2, 0.8, 0.5, 0.5};
                            }};
  const auto loss = [&](EstimatorLoss kind) {
    return ref_from_estimator(real, constant, kind, {}).learner.fits.at(0).loss.final;
  };
  CHECK(loss(EstimatorLoss::cross_entropy) == Approx(-std::log(0.2 * 0.8 * 0.8 * 0.5) / 4));
  CHECK(loss(EstimatorLoss::squared) == Approx((1.28 + 0.08 + 0.08 + 0.5) / 4));
  CHECK(loss(EstimatorLoss::error_rate) == Approx(1.5 / 4));
  constant.gives_probabilities = false;
  CHECK_FAILS(loss(EstimatorLoss::error_rate), "8 numbers for 4 rows");
}

}  // namespace genbound::test
