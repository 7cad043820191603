#include <fmt/format.h>

#include "sim/table/population.hpp"
#include "tests/sim/support.hpp"

using namespace genbound;
using namespace genbound::test;

namespace {

std::map<std::string, double> exact_means(const std::string& text) {
  const auto simulator = find_simulator("online");
  const auto simulation = simulator->create(simulator->complete(parameters(text)), nullptr);
  Enumeration request{{"risk_old", "risk_new", "emp_old", "emp_new", "gap", "p_old", "p_joint",
                       "p_theorem", "p_corollary"},
                      1e-60,
                      1e10};
  std::map<std::string, double> means;
  request.receive = [&](const Trials& outcomes, std::span<const double> probabilities) {
    for (const std::string& name : request.needed) {
      const auto values = outcomes.column(simulation->column_of(name));
      means[name] +=
          std::inner_product(probabilities.begin(), probabilities.end(), values.begin(), 0.0);
    }
  };
  REQUIRE(simulation->enumerate(request));
  return means;
}

}  // namespace

TEST_CASE("The exact sums give the values computed independently", "[sim]") {
  CHECK(exact_means("")["p_theorem"] == Approx(0.02239597391).epsilon(1e-9));
  CHECK(exact_means("")["risk_new"] == Approx(0.5 * std::pow(0.999, 2000)).epsilon(1e-11));
  CHECK(exact_means("")["p_corollary"] == Approx(6.87e-8).epsilon(1e-3));
  CHECK(exact_means("cells=2 n=1 batch=1 epsilon=0.1")["p_theorem"] == Approx(0.75));
  CHECK(exact_means("cells=100 n=40 batch=170")["p_corollary"] == Approx(0.85393).margin(1e-5));
  CHECK(exact_means("learner=fixed noise=0.5 n=100 batch=10 epsilon=0.1")["p_joint"] ==
        Approx(0.93449677024).epsilon(1e-9));
  CHECK(exact_means("cells=1 noise=0.3 n=5 batch=19 steps=5")["risk_new"] ==
        Approx(0.300003613874).epsilon(1e-11));
}

TEST_CASE("The exact sums agree with the simulation", "[sim]") {
  const std::string text =
      GENERATE("cells=7 classes=3 n=4 batch=5 epsilon=0.1", "cells=1 noise=0.6 n=4 batch=3",
               "learner=fixed cells=5 classes=4 noise=0.3 n=9 batch=6 epsilon=0.1");
  const Means means = simulate("online", parameters(text + " delta=0.99"), 100000);
  for (const auto& [name, exact] : exact_means(text + " delta=0.99")) {
    // An event that no trial saw has no standard error, but still a limit.
    check_agrees(means.at(name), exact, means.at(name).standard_error == 0 ? 2e-5 : 0);
  }
  check_agrees(means.at("holdout_gain"), means.at("risk_old").mean - means.at("risk_new").mean,
               means.at("risk_old").standard_error);
}

TEST_CASE("A table that lists the synthetic cells gives the synthetic results", "[sim]") {
  std::string csv = "x,y\n";
  for (int x = 0; x < 18; ++x)
    csv += fmt::format("{},{}\n", x % 9, x % 9 * 2 / 9 == 0 ? "no" : "yes");
  const Population table = population(csv, "y");
  const std::string common =
      fmt::format("n=6 batch=9 noise=0.2 holdout=5 learner={}", GENERATE("table", "least-squares"));
  const Means synthetic = simulate("online", parameters(common + " cells=9"), 50000);
  check_all_agree(simulate("online", parameters(common), 50000, &table), synthetic);
}

TEST_CASE("On a table, the threshold learner is the best stump", "[sim]") {
  // "high below b = 2" errs on one row in eight; no cut of a does as well.
  const Population table = population(
      "a,b,y\n1,0,high\n2,1,high\n3,1,high\n1,2,low\n2,3,low\n3,2,low\n1,3,low\n2,0,low\n", "y");
  const Means means =
      simulate("online", parameters("learner=threshold n=4000 batch=1"), 200, &table);
  CHECK(means.at("risk_old").mean == Approx(0.125));
  CHECK(means.at("log_hypotheses").mean == Approx(std::log(2 + 2 * (2 + 3))));
  CHECK_FAILS(simulate("online", parameters("learner=fixed"), 1, &table), "a table lacks");
}
