// One SGD step from a given θ on a given sample, for claims about a single step (Eq. 54). Every
// point has x = radius; `positive` of the n labels are +noise and the others −noise.

#include "io/error.hpp"
#include "sim/sgd/loss.hpp"
#include "sim/simulator.hpp"

namespace genbound {
namespace {

struct StepOutcome {
  double full_grad_next;
};

class OneStep : public SimulationOf<StepOutcome> {
 public:
  explicit OneStep(const Parameters& given) : share_(given.number("positive") / given.number("n")) {
    if (share_ > 1) fail("positive is {}, more than n", given.number("positive"));
    const sgd::Loss loss = sgd::loss_named(given.choice("loss"), given.number("huber"));
    const double x = given.number("radius");
    const double s = given.number("noise");
    const double theta = given.number("theta");
    const auto gradient = [&](double at, double y) {
      return x * std::visit([&](auto phi) { return phi.slope(x * at - y); }, loss);
    };
    const auto average = [&](auto f) { return share_ * f(s) + (1 - share_) * f(-s); };
    const auto full_grad = [&](double at) {
      return std::pow(average([&](double y) { return gradient(at, y); }), 2);
    };
    after_positive_ = {full_grad(theta - given.number("eta") * gradient(theta, s))};
    after_negative_ = {full_grad(theta - given.number("eta") * gradient(theta, -s))};

    define(&StepOutcome::full_grad_next, {"full_grad_next", "‖∇Lₙ‖² after the step", non_negative});
    add_constant({"full_grad", "‖∇Lₙ‖² before it", full_grad(theta)});
    add_constant({"grad", "G = mean ‖∇ℓ‖² before it",
                  average([&](double y) { return std::pow(gradient(theta, y), 2); })});
    add_constant({"M", "the smoothness of the loss in θ", x * x});
    add_constant({"convex", "1 if it is convex", given.choice("loss") == "cosine" ? 0.0 : 1.0});
  }

  double cost() const override { return 50; }

  void run(StreamKey key, Trials& out) const override {
    for (std::size_t row = 0; row < out.count(); ++row) {
      Draws draws(key, out.first() + row);
      store(draws.uniform() < share_ ? after_positive_ : after_negative_, out, row);
    }
  }

  bool enumerate(const Enumeration& request) const override {
    Trials outcomes(quantities().size(), 0, 2);
    store(after_positive_, outcomes, 0);
    store(after_negative_, outcomes, 1);
    request.receive(outcomes, std::array{share_, 1 - share_});
    return true;
  }

 private:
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
