#include "sim/online/trial.hpp"

#include <algorithm>
#include <boost/random/binomial_distribution.hpp>
#include <numeric>

#include "base/simd.hpp"

namespace genbound::online {
namespace {

/// `points` if the condition holds, else 0, in a form that vectorises.
std::int32_t only_if(bool condition, std::int32_t points) {
  return points & -static_cast<std::int32_t>(condition);
}

/// Of the sample's points, or of the population's rows.
struct Score {
  /// Those that a model labels correctly.
  std::int32_t points;
  std::int32_t rows;
  /// Those on which it differs from an earlier model, and those of them where it is right.
  std::int32_t disputed_rows;
  std::int32_t rows_won;
};

template <bool has_earlier>
Score score_of(const World& world, const Counts& sample, const Labels& model,
               const Labels& earlier) {
  Score score{};
  vectorised([&, cells = world.cells, guess = model.data(), other = earlier.data()] {
    std::int32_t points = 0;
    std::int32_t rows = 0;
    std::int32_t disputed_rows = 0;
    std::int32_t rows_won = 0;
    const auto add = [&](std::size_t x, std::int32_t right_points, std::int32_t right_rows,
                         std::int32_t all_rows) {
      points += right_points;
      rows += right_rows;
      if constexpr (has_earlier) {
        disputed_rows += only_if(guess[x] != other[x], all_rows);
        rows_won += only_if(guess[x] != other[x], right_rows);
      }
    };
    const std::int32_t* drawn = sample.data();
    const std::int32_t* all = world.rows_in_slot.data();
    if (world.classes == 2) {
#pragma GCC unroll 2
      for (std::size_t x = 0; x < cells; ++x) {
        const auto guessed = [&](std::int32_t first, std::int32_t second) {
          return first + (-guess[x] & (second - first));
        };
        add(x, guessed(drawn[x], drawn[cells + x]), guessed(all[x], all[cells + x]),
            all[x] + all[cells + x]);
      }
    } else {
      for (std::int32_t label = 0; label < static_cast<std::int32_t>(world.classes);
           ++label, drawn += cells, all += cells) {
        for (std::size_t x = 0; x < cells; ++x) {
          add(x, only_if(guess[x] == label, drawn[x]), only_if(guess[x] == label, all[x]), all[x]);
        }
      }
    }
    score = {points, rows, disputed_rows, rows_won};
  });
  return score;
}

std::int64_t binomial(std::int64_t trials, double p, Draws& draws) {
  if (trials == 0 || !(p > 0)) return 0;
  return p >= 1 ? trials : boost::random::binomial_distribution<std::int64_t>(trials, p)(draws);
}

Risks risks_of(const World& world, const Score& score, std::size_t points) {
  const auto size = static_cast<double>(points);
  const double clean = (world.rows() - score.rows) / world.rows();
  return {world.noise + world.kappa() * clean, clean, (size - score.points) / size};
}

/// A fresh point favours the new model, the old one or neither, so the holdout is a trinomial.
double holdout_gain(const World& world, const Score& before, const Score& after, std::size_t points,
                    Draws& draws) {
  const auto alone_right = [&](double rows) {
    return (world.kappa() * rows + world.other_label() * after.disputed_rows) / world.rows();
  };
  const double p_new = alone_right(after.rows_won);
  const double p_old = alone_right(after.rows_won - (after.rows - before.rows));
  const auto holdout = static_cast<std::int64_t>(points);
  const std::int64_t gains = binomial(holdout, p_new, draws);
  const std::int64_t losses = binomial(holdout - gains, p_old / (1 - p_new), draws);
  return static_cast<double>(gains - losses) / static_cast<double>(holdout);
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
  BulkDraws points(draws);
  std::fill(sample_.begin(), sample_.end(), 0);
  world_.add_points(sizes_.n, sample_, points);
  learner_.fit(sample_, old_, scratch_);
  const Score before = score_of<false>(world_, sample_, old_, old_);
  world_.add_points(sizes_.added, sample_, points);
  learner_.fit(sample_, new_, scratch_);
  const Score after = score_of<true>(world_, sample_, new_, old_);
  return {.old_model = risks_of(world_, before, sizes_.n),
          .new_model = risks_of(world_, after, sizes_.n + sizes_.added),
          .holdout_gain = holdout_gain(world_, before, after, sizes_.holdout, draws)};
}

LeastSquaresTrial::LeastSquaresTrial(const World& world, Sizes sizes)
    : world_(world),
      sizes_(sizes),
      sample_(world.rows_in_slot.size()),
      old_(world.cells),
      new_(world.cells) {}

Comparison LeastSquaresTrial::run(Draws& seeds) {
  BulkDraws draws(seeds);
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
                               BulkDraws& draws) {
  world_.add_points(fresh, sample_, draws);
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
