#include "deep/measures/flatness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/text.hpp"
#include "base/threads.hpp"
#include "deep/random.hpp"

namespace genbound::deep {
namespace {

constexpr int perturbations = 3;
constexpr int most_bisections = 15;
constexpr double largest_sigma = 2;
/// The accuracy is to move by this many points.
constexpr std::int64_t least_percent = 4;
constexpr std::int64_t most_percent = 6;

/// The standard deviation of a parameter's noise.
using Deviation = double (*)(double sigma, double w);

/// A NaN margin is an error.
std::int64_t errors_in(const Scores& scores) {
  return std::count_if(scores.margins.begin(), scores.margins.end(),
                       [](float margin) { return !(margin > 0); });
}

/// One for each parameter. Each tensor has its own stream, so they can be drawn side by side.
std::vector<float> standard_normals(const WeightLayout& layout, std::uint64_t seed,
                                    int perturbation) {
  std::vector<float> normals(layout.parameter_count);
  parallel_for(layout.tensors.size(), [&](std::size_t t) {
    const TensorSpec& tensor = layout.tensors[t];
    if (tensor.offset >= layout.parameter_count) return;
    Random random(seed, Purpose::perturbation, draw(stable_hash(tensor.name), perturbation));
    std::generate_n(&normals[tensor.offset], tensor.size(),
                    [&] { return static_cast<float>(random.normal()); });
  });
  return normals;
}

/// The training images, in up to 50 parts of whole batches.
std::vector<std::vector<std::int32_t>> parts_of(const MeasureInputs& inputs) {
  const std::size_t length = (inputs.train_size / inputs.batch / 50 + 1) * inputs.batch;
  std::vector<std::vector<std::int32_t>> parts;
  for (std::size_t begin = 0; begin < inputs.train_size; begin += length) {
    auto& part = parts.emplace_back(std::min(length, inputs.train_size - begin));
    std::iota(part.begin(), part.end(), static_cast<std::int32_t>(begin));
  }
  return parts;
}

/// Every σ scales the same draws. Fresh ones would now and then send the bisection into the wrong
/// half, from which it cannot return.
class SigmaSearch {
 public:
  SigmaSearch(Classifier& network, const Weights& weights, const Scores& scores,
              const MeasureInputs& inputs)
      : network_(network),
        weights_(weights),
        progress_(inputs.progress),
        parts_(parts_of(inputs)),
        trials_(perturbations * static_cast<std::int64_t>(inputs.train_size)),
        unperturbed_errors_(perturbations * errors_in(scores)) {
    for (int k = 0; k < perturbations; ++k) {
      if (progress_) progress_("Drawing the noise", static_cast<double>(k) / perturbations);
      normals_[k] = standard_normals(network.layout(), inputs.seed, k);
    }
  }

  Quantity bisect(const std::string& symbol, Deviation deviation) {
    double lo = 0;
    double hi = largest_sigma;
    for (int bisection = 0; bisection < most_bisections; ++bisection) {
      const double sigma = (lo + hi) / 2;
      const Move move =
          move_at(sigma, deviation, fmt::format("Trying {} = {}", symbol, brief(sigma)));
      if (move == Move::on_target) return {sigma};
      (move == Move::too_large ? hi : lo) = sigma;
    }
    const char* cause = lo == 0               ? "still moves by over 0.06 at"
                        : hi == largest_sigma ? "still moves by under 0.04 at"
                                              : "jumps past a move of 0.05 ± 0.01 near";
    return Quantity::unknown(
        fmt::format("the search for {0} failed: the training accuracy {1} {0} = {2}", symbol, cause,
                    brief(lo == 0 ? hi : lo)));
  }

 private:
  enum class Move { too_small, on_target, too_large };

  /// Errors only add up, so a σ that is far too large is settled within a part of one pass.
  Move move_at(double sigma, Deviation deviation, const std::string& stage) {
    std::int64_t added_errors = -unperturbed_errors_;
    double done = 0;
    for (const std::vector<float>& normals : normals_) {
      Weights perturbed = weights_;
      for (std::size_t i = 0; i < normals.size(); ++i)
        perturbed[i] += static_cast<float>(deviation(sigma, weights_[i]) * normals[i]);
      network_.set_weights(perturbed);
      for (const auto& part : parts_) {
        added_errors += errors_in(network_.evaluate(part));
        if (100 * added_errors > most_percent * trials_) return Move::too_large;
        done += static_cast<double>(part.size());
        if (progress_) progress_(stage, done / static_cast<double>(trials_));
      }
    }
    if (100 * std::abs(added_errors) > most_percent * trials_) return Move::too_large;
    return 100 * std::abs(added_errors) < least_percent * trials_ ? Move::too_small
                                                                  : Move::on_target;
  }

  Classifier& network_;
  const Weights& weights_;
  const ProgressSink& progress_;
  std::vector<std::vector<std::int32_t>> parts_;
  /// Both count over all the perturbations.
  std::int64_t trials_;
  std::int64_t unperturbed_errors_;
  std::array<std::vector<float>, perturbations> normals_;
};

}  // namespace

Flatness flatness_of(Classifier& network, const Weights& weights, const Scores& scores,
                     const MeasureInputs& inputs) {
  SigmaSearch search(network, weights, scores, inputs);
  return {search.bisect("σ", [](double sigma, double /*w*/) { return sigma; }),
          search.bisect("σ′", [](double sigma, double w) {
            return std::sqrt(sigma * sigma * w * w + magnitude_epsilon * magnitude_epsilon);
          })};
}

}  // namespace genbound::deep
