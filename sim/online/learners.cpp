#include "sim/online/learners.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/simd.hpp"

namespace genbound::online {
namespace {

using Scratch = std::vector<std::int32_t>;

Learner fixed_learner(const World& world) {
  return {{1}, static_cast<double>(world.cells), [&world](const Counts&, Labels& model, Scratch&) {
            const auto cells = static_cast<std::uint32_t>(world.cells);
            for (std::size_t x = 0; x < cells; ++x) {
              model[x] = static_cast<std::int32_t>(world.slot_of_row[x] / cells);
            }
          }};
}

/// Each cell's most frequent label; ties and empty cells take the smallest.
Learner table_learner(const World& world) {
  const std::size_t cells = world.cells;
  const std::size_t classes = world.classes;
  return {{static_cast<double>(classes), static_cast<double>(cells)},
          static_cast<double>(cells * classes) / 10,
          [cells, classes](const Counts& sample, Labels& model, Scratch& best) {
            best.resize(classes > 2 ? cells : 0);
            vectorised([cells, classes, counts = sample.data(), guess = model.data(),
                        most = best.data()] {
#pragma GCC unroll 4
              for (std::size_t x = 0; x < cells; ++x)
                guess[x] = counts[cells + x] > counts[x] ? 1 : 0;
              if (classes == 2) return;
              each(cells, [&](std::size_t x) { most[x] = std::max(counts[x], counts[cells + x]); });
              for (std::size_t label = 2; label < classes; ++label) {
                const std::int32_t* votes = counts + label * cells;
                each(cells, [&](std::size_t x) {
                  const std::int32_t held = guess[x];
                  guess[x] = votes[x] > most[x] ? static_cast<std::int32_t>(label) : held;
                  most[x] = std::max(most[x], votes[x]);
                });
              }
            });
          }};
}

/// 1[x ≥ θ], with the smallest θ in 0..K that makes the fewest errors.
Learner threshold_learner(const World& world) {
  const std::size_t cells = world.cells;
  return {{static_cast<double>(cells + 1)},
          static_cast<double>(cells),
          [cells](const Counts& sample, Labels& model, Scratch&) {
            std::int64_t errors = 0;  // beyond those of θ = 0
            std::int64_t fewest = 0;
            std::size_t theta = 0;
            for (std::size_t x = 0; x < cells; ++x) {
              errors += sample[cells + x] - sample[x];
              theta = errors < fewest ? x + 1 : theta;
              fewest = std::min(fewest, errors);
            }
            std::fill(std::fill_n(model.begin(), theta, 0), model.end(), 1);
          }};
}

/// A feature's cells in rising order, and the positions in it after which the value changes.
struct Axis {
  std::vector<std::uint32_t> cells;
  std::vector<std::size_t> cuts;

  /// A sparse indicator lists only the cells where it is 1.
  explicit Axis(const std::vector<std::uint32_t>& ones) : cells(ones), cuts{ones.size()} {}
  explicit Axis(const std::vector<double>& values) : cells(values.size()) {
    std::iota(cells.begin(), cells.end(), 0);
    std::sort(cells.begin(), cells.end(), [&](auto a, auto b) { return values[a] < values[b]; });
    for (std::size_t i = 1; i < cells.size(); ++i) {
      if (values[cells[i - 1]] < values[cells[i]]) cuts.push_back(i);
    }
  }
};

void fit_stump(const std::vector<Axis>& axes, std::size_t classes, const Counts& sample,
               Labels& model, Scratch& scratch) {
  const std::size_t cells = model.size();
  scratch.resize(3 * classes);
  const auto total = std::span(scratch).first(classes);
  const auto below = std::span(scratch).subspan(classes, classes);
  const auto above = std::span(scratch).last(classes);
  for (std::size_t label = 0; label < classes; ++label) {
    total[label] = std::reduce(&sample[label * cells], &sample[label * cells] + cells);
  }
  const auto majority = [](std::span<std::int32_t> votes) {
    return static_cast<std::size_t>(std::max_element(votes.begin(), votes.end()) - votes.begin());
  };
  struct {
    const Axis* axis;
    std::size_t cut, lower, upper;
    std::int32_t correct;
  } best{axes.data(), 0, 0, majority(total), total[majority(total)]};

  for (const Axis& axis : axes) {
    std::fill(below.begin(), below.end(), 0);
    std::size_t position = 0;
    for (const std::size_t cut : axis.cuts) {
      for (; position < cut; ++position) {
        for (std::size_t c = 0; c < classes; ++c)
          below[c] += sample[c * cells + axis.cells[position]];
      }
      std::transform(total.begin(), total.end(), below.begin(), above.begin(), std::minus());
      const std::size_t lower = majority(below);
      const std::size_t upper = majority(above);
      if (below[lower] + above[upper] > best.correct) {
        best = {&axis, cut, lower, upper, below[lower] + above[upper]};
      }
    }
  }
  std::fill(model.begin(), model.end(), static_cast<std::int32_t>(best.upper));
  for (std::size_t i = 0; i < best.cut; ++i)
    model[best.axis->cells[i]] = static_cast<std::int32_t>(best.lower);
}

/// The best rule "one label up to a value of one feature, another beyond it", or a constant.
Learner stump_learner(const Classification& table) {
  std::vector<Axis> axes;
  std::size_t visits = 0;
  for (std::size_t f = 0; f < table.features.size(); ++f) {
    axes.push_back(table.features[f].empty() ? Axis(table.ones[f]) : Axis(table.features[f]));
    visits += axes.back().cells.size();
  }
  const auto classes = static_cast<double>(table.classes);
  double hypotheses = classes;
  for (const Axis& axis : axes) {
    hypotheses += static_cast<double>(axis.cuts.size()) * classes * (classes - 1);
  }
  const double cost = 2 * classes * static_cast<double>(visits);
  return {{hypotheses},
          cost,
          [axes = std::move(axes), count = table.classes](const Counts& sample, Labels& model,
                                                          Scratch& scratch) {
            fit_stump(axes, count, sample, model, scratch);
          }};
}

}  // namespace

Learner make_learner(std::string_view name, const World& world, const Classification* table) {
  if (name == "table") return table_learner(world);
  if (name == "fixed") {
    if (table != nullptr)
      fail<NotApplicable>("the fixed learner needs a known rule, which a table lacks");
    return fixed_learner(world);
  }
  if (table != nullptr) return stump_learner(*table);
  if (world.classes != 2) fail<NotApplicable>("the threshold learner needs classes=2");
  return threshold_learner(world);
}

}  // namespace genbound::online
