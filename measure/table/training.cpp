#include "measure/table/training.hpp"

#include <numeric>

#include "base/cancel.hpp"
#include "theory/interval.hpp"

namespace genbound {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Plain gradient steps, or Adam with its usual constants.
class Optimizer {
 public:
  Optimizer(const Recipe& recipe, Index size)
      : recipe_(recipe), mean_(VectorXd::Zero(size)), square_(VectorXd::Zero(size)) {}

  void step(VectorXd& parameters, const VectorXd& gradient) {
    if (!recipe_.adam) {
      parameters -= recipe_.rate * gradient;
      return;
    }
    ++steps_;
    // Averages that decay for thousands of steps would turn denormal, and very slow.
    mean_ = 0.9 * mean_.array() + 0.1 * gradient.array() + 1e-100;
    square_ = 0.999 * square_.array() + 0.001 * gradient.array().square() + 1e-200;
    parameters.array() -= recipe_.rate / (1 - std::pow(0.9, steps_)) * mean_.array() /
                          ((square_.array() / (1 - std::pow(0.999, steps_))).sqrt() + 1e-8);
  }

 private:
  const Recipe& recipe_;
  VectorXd mean_;
  VectorXd square_;
  double steps_ = 0;
};

/// Every one of the first epochs, and then a fifth more each time.
std::size_t next_checkpoint(std::size_t epoch, std::size_t epochs) {
  return std::min(
      epochs, epoch + std::clamp<std::size_t>(epoch / 5, 1, std::max<std::size_t>(epochs / 20, 1)));
}

}  // namespace

void in_pieces(Index rows, const std::function<void(Index, Index)>& use) {
  constexpr Index piece = 512;
  for (Index first = 0; first < rows; first += piece) {
    stop_if_cancelled();
    use(first, std::min(piece, rows - first));
  }
}

std::vector<Index> shuffled(Index count, Draws& draws) {
  std::vector<Index> order(static_cast<std::size_t>(count));
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t left = order.size(); left > 1; --left) {
    std::swap(order[left - 1],
              order[static_cast<std::size_t>(draws.uniform() * static_cast<double>(left))]);
  }
  return order;
}

Trained train(Network& network, const Recipe& recipe, const Design& x, const MatrixXd& y,
              Draws draws, const std::function<void()>& on_epoch) {
  Trained run{network.initial_parameters(draws)};
  Optimizer optimizer(recipe, run.parameters.size());
  VectorXd gradient(run.parameters.size());
  const auto step = [&](const Design& inputs, const MatrixXd& labels) {
    gradient.setZero();
    in_pieces(inputs.rows(), [&](Index first, Index count) {
      network.add_gradient(run.parameters, {inputs, first, count}, labels.middleCols(first, count),
                           gradient);
    });
    gradient /= static_cast<double>(inputs.rows());
    optimizer.step(run.parameters, gradient);
  };
  const auto measure = [&](std::size_t epoch) {
    double total = 0;
    in_pieces(x.rows(), [&](Index first, Index count) {
      total += network.loss(run.parameters, {x, first, count}, y.middleCols(first, count));
    });
    const double loss = total / static_cast<double>(x.rows());
    const bool diverged = epoch > 0 && !(loss <= 1e6 * run.curve.losses[0]);
    run.curve.steps.push_back(static_cast<double>(epoch));
    run.curve.losses.push_back(diverged ? undefined : loss);
    return !diverged;
  };

  const auto rows = static_cast<std::size_t>(x.rows());
  for (std::size_t epoch = 0; measure(epoch) && epoch < recipe.epochs;) {
    for (const std::size_t stop = next_checkpoint(epoch, recipe.epochs); epoch < stop; ++epoch) {
      const std::vector<Index> order =
          recipe.batch < rows ? shuffled(x.rows(), draws) : std::vector<Index>{};
      if (order.empty()) step(x, y);
      for (std::size_t first = 0; first < order.size(); first += recipe.batch) {
        stop_if_cancelled();
        const std::span<const Index> batch(&order[first], std::min(recipe.batch, rows - first));
        step(x.select(batch), y(Eigen::indexing::all, batch));
      }
      on_epoch();
    }
  }
  return run;
}

}  // namespace genbound
