#include "sim/online/trial.hpp"

#include <algorithm>
#include <boost/random/binomial_distribution.hpp>
#include <numeric>

#include "base/simd.hpp"

namespace genbound::online {
namespace {

void add_points(const World& world, std::size_t count, Counts& sample, Draws& draws) {
  world.draw(count, draws, [tally = sample.data()](std::span<const std::uint32_t> slots) {
    for (const std::uint32_t slot : slots) ++tally[slot];
  });
}

/// `points` if the condition holds, else 0, in a form that vectorises.
std::int32_t only_if(bool condition, std::int32_t points) {
  return points & -static_cast<std::int32_t>(condition);
}

/// How many of the counted points the model labels correctly.
double correct(const Labels& model, const Counts& counts) {
  std::int32_t total = 0;
  vectorised([&] {
    for (std::int32_t label = 0; label * model.size() < counts.size(); ++label) {
      total += sum_of(model.size(),
                      [label, guess = model.data(), points = &counts[label * model.size()]](
                          std::size_t x) { return only_if(guess[x] == label, points[x]); });
    }
  });
  return total;
}

/// The counts in the cells on which two models differ.
void keep_disputed(const Labels& a, const Labels& b, const Counts& counts, Counts& disputed) {
  vectorised([&] {
    for (std::size_t first = 0; first < counts.size(); first += a.size()) {
      each(a.size(), [a = a.data(), b = b.data(), points = &counts[first], kept = &disputed[first]](
                         std::size_t x) { kept[x] = only_if(a[x] != b[x], points[x]); });
    }
  });
}

std::int64_t binomial(std::int64_t trials, double p, Draws& draws) {
  if (trials == 0 || !(p > 0)) return 0;
  return p >= 1 ? trials : boost::random::binomial_distribution<std::int64_t>(trials, p)(draws);
}

}  // namespace

ClassifierTrial::ClassifierTrial(const World& world, const Learner& learner, Sizes sizes)
    : world_(world),
      learner_(learner),
      sizes_(sizes),
      sample_(world.rows_in_slot.size()),
      old_(world.cells),
      new_(world.cells) {}

Comparison ClassifierTrial::run(Draws& draws) {
  std::fill(sample_.begin(), sample_.end(), 0);
  return {.old_model = train(sizes_.n, sizes_.n, old_, draws),
          .new_model = train(sizes_.added, sizes_.n + sizes_.added, new_, draws),
          .holdout_gain = holdout_gain(draws)};
}

Risks ClassifierTrial::train(std::size_t fresh, std::size_t total, Labels& model, Draws& draws) {
  add_points(world_, fresh, sample_, draws);
  learner_.fit(sample_, model, scratch_);
  const auto size = static_cast<double>(total);
  const double clean = (world_.rows() - correct(model, world_.rows_in_slot)) / world_.rows();
  return {world_.noise + world_.kappa() * clean, clean, (size - correct(model, sample_)) / size};
}

/// A fresh point favours the new model, the old one or neither, so the holdout is a trinomial.
double ClassifierTrial::holdout_gain(Draws& draws) {
  Counts& disputed = sample_;  // training is over
  keep_disputed(old_, new_, world_.rows_in_slot, disputed);
  const double rows = world_.noise > 0 ? std::reduce(disputed.begin(), disputed.end()) : 0;
  const auto alone_right = [&](const Labels& model) {
    return (world_.kappa() * correct(model, disputed) + world_.other_label() * rows) /
           world_.rows();
  };
  const double p_new = alone_right(new_);
  const auto holdout = static_cast<std::int64_t>(sizes_.holdout);
  const std::int64_t gains = binomial(holdout, p_new, draws);
  const std::int64_t losses = binomial(holdout - gains, alone_right(old_) / (1 - p_new), draws);
  return static_cast<double>(gains - losses) / static_cast<double>(holdout);
}

LeastSquaresTrial::LeastSquaresTrial(const World& world, Sizes sizes)
    : world_(world),
      sizes_(sizes),
      sample_(world.rows_in_slot.size()),
      old_(world.cells),
      new_(world.cells) {}

Comparison LeastSquaresTrial::run(Draws& draws) {
  std::fill(sample_.begin(), sample_.end(), 0);
  Comparison result{.old_model = train(sizes_.n, sizes_.n, old_, draws),
                    .new_model = train(sizes_.added, sizes_.n + sizes_.added, new_, draws),
                    .holdout_gain = 0};
  world_.draw(sizes_.holdout, draws, [&](std::span<const std::uint32_t> slots) {
    for (const std::uint32_t slot : slots) {
      const std::size_t label = slot >= world_.cells ? 1 : 0;
      const std::size_t x = slot - label * world_.cells;
      const auto y = static_cast<double>(label);
      result.holdout_gain += std::pow(old_[x] - y, 2) - std::pow(new_[x] - y, 2);
    }
  });
  result.holdout_gain /= static_cast<double>(sizes_.holdout);
  return result;
}

Risks LeastSquaresTrial::train(std::size_t fresh, std::size_t total, std::vector<double>& model,
                               Draws& draws) {
  add_points(world_, fresh, sample_, draws);
  const std::size_t cells = world_.cells;
  Risks risks{};
  vectorised([&] {
    each(cells, [&](std::size_t x) {
      const double points = sample_[x] + sample_[cells + x];
      const double mean = sample_[cells + x] / points;
      model[x] = points > 0 ? mean : 0.5;
    });
    const auto loss = [&](const std::int32_t* zeros, const std::int32_t* ones) {
      return sum_of(cells, [&](std::size_t x) {
        return zeros[x] * model[x] * model[x] + ones[x] * (1 - model[x]) * (1 - model[x]);
      });
    };
    const std::int32_t* rows = world_.rows_in_slot.data();
    risks.clean = loss(rows, rows + cells) / world_.rows();
    const double flipped = loss(rows + cells, rows) / world_.rows();
    risks.risk = (1 - world_.noise) * risks.clean + world_.noise * flipped;
    risks.empirical = loss(sample_.data(), sample_.data() + cells) / static_cast<double>(total);
  });
  return risks;
}

}  // namespace genbound::online
