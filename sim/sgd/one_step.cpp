// One SGD step from a given θ on a given sample, for claims about a single step (Eq. 54). Every
// point has x = radius; `positive` of the n labels are +noise and the others −noise.

#include "base/error.hpp"
#include "sim/sgd/problem.hpp"
#include "sim/simulator.hpp"

namespace genbound {
namespace {

struct StepOutcome {
  double full_grad_next;
};

/// The step, from the exact parameters.
class Step {
 public:
  Step(const sgd::Loss& loss, const ExactParameters& given)
      : loss_(loss), given_(given), share_(given("positive") / given("n")) {}

  /// The share of the points whose label has this sign.
  Real share(int sign) const { return sign > 0 ? share_ : 1 - share_; }

  Real gradient(const Real& theta, int sign) const {
    const Real x = given_("radius");
    return x * sgd::exact_slope(loss_, x * theta - sign * given_("noise"), given_);
  }
  Real full_grad(const Real& theta) const {
    return real::pow(share(1) * gradient(theta, 1) + share(-1) * gradient(theta, -1), 2);
  }
  Real grad(const Real& theta) const {
    return share(1) * real::pow(gradient(theta, 1), 2) +
           share(-1) * real::pow(gradient(theta, -1), 2);
  }
  Real full_grad_after(int sign) const {
    return full_grad(given_("theta") - given_("eta") * gradient(given_("theta"), sign));
  }

 private:
  const sgd::Loss& loss_;
  const ExactParameters& given_;
  Real share_;
};

class OneStep : public SimulationOf<StepOutcome> {
 public:
  explicit OneStep(const Parameters& given)
      : SimulationOf(given),
        loss_(sgd::loss_named(given.choice("loss"), given.number("huber"))),
        share_(given.number("positive") / given.number("n")) {
    if (share_ > 1) fail("positive is {}, more than n", given.number("positive"));
    const ExactParameters exact = decimals();
    after_positive_ = {Step(loss_, exact).full_grad_after(1).value()};
    after_negative_ = {Step(loss_, exact).full_grad_after(-1).value()};

    using Given = const ExactParameters&;
    define(&StepOutcome::full_grad_next, {"full_grad_next", "‖∇Lₙ‖² after the step", non_negative});
    set_rounding({"full_grad_next"}, {.relative = 0x1p-52});
    add_constant("full_grad", "‖∇Lₙ‖² before it",
                 [this](Given g) { return Step(loss_, g).full_grad(g("theta")); });
    add_constant("grad", "G = mean ‖∇ℓ‖² before it",
                 [this](Given g) { return Step(loss_, g).grad(g("theta")); });
    add_constant("M", "the smoothness of the loss in θ",
                 [](Given g) { return real::pow(g("radius"), 2); });
    add_constant({"convex", "1 if it is convex", given.choice("loss") == "cosine" ? 0.0 : 1.0});
  }

  double cost() const override { return 50; }

  void run(StreamKey key, Trials& out) const override {
    for (std::size_t row = 0; row < out.count(); ++row) {
      Draws draws(key, out.first() + row);
      store(draws.uniform() < share_ ? after_positive_ : after_negative_, out, row);
    }
  }

  bool lists_outcomes() const override { return true; }

  std::optional<Listed> list_outcomes(const Listing& request) const override {
    const Step step(loss_, request.given);
    for (const int sign : {1, -1}) {
      if (!step.share(sign).is_zero())
        request.receive(std::array{step.full_grad_after(sign)}, step.share(sign));
    }
    return Listed{.work = 2 * request.cost_of_outcome};
  }

 private:
  sgd::Loss loss_;
  double share_;
  StepOutcome after_positive_{};
  StepOutcome after_negative_{};
};

}  // namespace

Simulator one_step_simulator() {
  return {.name = "sgd-step",
          .summary = "one SGD step on a fixed sample with d = 1, enumerated exactly (Eq. 54)",
          .default_trials = 1000,
          .parameters = {{"loss", "huber", Domain::one_of({"squared", "huber", "cosine"}), "φ"},
                         {"n", 3.0, Domain::counts(1, 1e9), "training points"},
                         {"positive", 1.0, Domain::counts(0, 1e9), "those with label +noise"},
                         {"theta", 0.5, Domain::from(-Domain::largest_real), "θ before the step"},
                         {"eta", 0.05, Domain::above(0), "step size η"},
                         {"radius", 1.0, Domain::above(0), "every point's x"},
                         {"noise", 1.0, Domain::from(0), "the size of the labels"},
                         {"huber", 0.5, Domain::above(0), "h, where Huber's loss turns linear"}},
          .create = [](const Parameters& given, const Population*) {
            return std::make_unique<OneStep>(given);
          }};
}

}  // namespace genbound
