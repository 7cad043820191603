#include <fmt/format.h>

#include "sim/table/population.hpp"
#include "tests/sim/support.hpp"

using namespace genbound;
using namespace genbound::test;

TEST_CASE("The tridiagonal and Bartlett forms agree with an explicit X", "[sim][long]") {
  const std::string text =
      GENERATE("n=1 d=6", "n=7 d=30 spike=3 tail=0.4 signal=2 noise=0.5",
               "n=9 d=14 spike=0.01 tail=5", "n=5 d=40 tail=1e-6", "n=6 d=25 spikes=3 spike=0.7");
  INFO(text);
  const Means plain = simulate("linear", parameters(text + " steps=11 eta=0.1 iterate=on"), 20000);
  Means spectral = simulate("linear", parameters(text + " steps=11 eta=0.1"), 20000);
  for (const char* name :
       {"gd_excess", "gd_excess_sig", "gd_excess_noi", "gd_train_noi", "gd_error"}) {
    CHECK(spectral.extract(name).mapped().reason == "needs iterate=on");
  }
  check_all_agree(spectral, plain);
  CHECK(plain.at("gd_excess").mean == Approx(plain.at("excess_drawn").mean).epsilon(1e-8));
  CHECK(plain.at("gd_excess_sig").mean == Approx(plain.at("excess_sig").mean).epsilon(1e-8));
  CHECK(plain.at("gd_train_noi").mean == Approx(plain.at("train_noi_drawn").mean).epsilon(1e-8));
}

TEST_CASE("Isotropic interpolation has its known risk", "[sim]") {
  const Means means = simulate("linear", parameters("n=10 d=40 tail=39 eta=0.05 steps=1e9"), 40000);
  check_agrees(means.at("excess_sig"), 1 - 10.0 / 40);
  check_agrees(means.at("excess_noi"), 10.0 / (40 - 10 - 1));
  CHECK(means.at("ref_beta").mean == Approx(means.at("ref_beta_limit").mean));
  CHECK(means.at("k_star").mean == 0);
  CHECK(means.at("r0").mean == Approx(40));
}

TEST_CASE("On a table, the noise averages match the drawn noise and the updates", "[sim][long]") {
  // Few rows, so that samples repeat them; residuals of very unequal size.
  Draws draws({4, 0}, 0);
  std::string csv = "a,b,c,d,e,y\n";
  for (int row = 0; row < 12; ++row) {
    for (int k = 0; k < 5; ++k) csv += fmt::format("{},", draws.normal());
    csv += fmt::format("{}\n", std::pow(draws.normal(), 3));
  }
  const Population table = population(csv, "y");
  const Means means =
      simulate("linear", parameters("n=4 steps=30 eta=0.8 iterate=on"), 40000, &table);
  const auto agree = [&](const char* a, const char* b) {
    check_agrees(means.at(a), means.at(b).mean, means.at(b).standard_error);
  };
  agree("excess", "gd_excess");
  agree("excess_noi", "gd_excess_noi");
  agree("fit_noi", "fit_noi_drawn");
  CHECK(means.at("gd_error").mean < 1e-9);
  CHECK_FAILS(simulate("linear", parameters("n=5"), 1, &table), "n below the table's 5 features");
}
