// Laws whose answers are known, for testing the checker itself. This file is also the example of
// docs/simulators.md.

#include "base/simd.hpp"
#include "sim/simulator.hpp"

namespace genbound {
namespace {

struct Outcome {
  double coin;
  double uniform;
  double lognormal;
};

class Control : public SimulationOf<Outcome> {
 public:
  explicit Control(const Parameters& parameters)
      : p_(parameters.number("p")), sigma_(parameters.number("sigma")) {
    define(&Outcome::coin, {"coin", "1 with probability p", unit_interval, true});
    define(&Outcome::uniform, {"uniform", "uniform on (0, 1)", unit_interval});
    define(&Outcome::lognormal, {"lognormal", "exp(sigma·N(0, 1))", non_negative});
  }

  double cost() const override { return 30; }

  void run(StreamKey key, Trials& out) const override {
    // Trials are so cheap that a group of them shares a stream.
    for (std::size_t first = 0; first < out.count(); first += group_size) {
      Draws draws(key, out.first() + first);
      for (std::size_t row = first; row < std::min(first + group_size, out.count()); ++row) {
        store({.coin = draws.uniform() < p_ ? 1.0 : 0.0,
               .uniform = draws.uniform(),
               .lognormal = std::exp(sigma_ * draws.normal())},
              out, row);
      }
    }
  }

 private:
  double p_;
  double sigma_;
};

}  // namespace

Simulator control_simulator() {
  return {.name = "control",
          .summary = "independent coin, uniform and lognormal draws, for testing the checker",
          .default_trials = 10000,
          .parameters = {{"p", 0.5, Domain::from(0, 1), "the coin's probability"},
                         {"sigma", 1.0, Domain::from(0, 10), "the lognormal's shape"}},
          .create = [](const Parameters& parameters, const Population*) {
            return std::make_unique<Control>(parameters);
          }};
}

}  // namespace genbound
