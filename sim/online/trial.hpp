#pragma once

#include "sim/online/learners.hpp"
#include "sim/online/world.hpp"

namespace genbound::online {

/// A model's true risk, its risk against the clean labels, and its training risk.
template <class Number>
struct RisksOf {
  Number risk;
  Number clean;
  Number empirical;
};
using Risks = RisksOf<double>;

/// The old model trains on n points, the new one on those and `added` more.
struct Sizes {
  std::size_t n;
  std::size_t added;
  std::size_t holdout;
};

struct Comparison {
  Risks old_model;
  Risks new_model;
  /// D: old loss minus new loss, averaged over the fresh points.
  double holdout_gain;
};

/// One thread's trials of a classifier under 0-1 loss.
class ClassifierTrial {
 public:
  ClassifierTrial(const World& world, const Learner& learner, Sizes sizes);
  Comparison run(Draws& draws);

 private:
  const World& world_;
  const Learner& learner_;
  Sizes sizes_;
  Counts sample_;
  Labels old_;
  Labels new_;
  std::vector<std::int32_t> scratch_;
};

/// One thread's trials of each cell's mean label (½ if empty) under squared loss. Two classes.
class LeastSquaresTrial {
 public:
  LeastSquaresTrial(const World& world, Sizes sizes);
  Comparison run(Draws& seeds);

 private:
  Risks train(std::size_t fresh, std::size_t total, std::vector<double>& model, BulkDraws& draws);

  const World& world_;
  Sizes sizes_;
  Counts sample_;
  std::vector<double> old_;
  std::vector<double> new_;
};

}  // namespace genbound::online
