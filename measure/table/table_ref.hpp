#pragma once

#include "base/progress.hpp"
#include "measure/curve.hpp"
#include "measure/table/recipe.hpp"
#include "sim/table/features.hpp"
#include "theory/ref_complexity.hpp"

namespace genbound {

enum class Task { regress, classify };

struct TableOptions {
  /// By default: classes for a text or two-valued target, or if a model is logistic.
  std::optional<Task> task;
  /// Every combination of these is a candidate. An empty list means the model's default.
  std::vector<Model> models;
  std::vector<double> rates;
  std::vector<std::size_t> epochs;
  std::vector<std::size_t> batches;
  std::optional<bool> adam;

  std::size_t noise_repeats = 5;
  /// The part of the rows that is kept out of training, to score the candidates.
  double holdout = 0;
  /// The part of the training labels that is replaced by random ones.
  double label_noise = 0;
  std::uint64_t seed = 1;
  ProgressSink progress;
};

/// Losses are mean squared errors in the target's units, or cross-entropies in nats.
struct CandidateRef {
  Recipe recipe;
  Curve real;
  std::vector<Curve> noise;
  /// NaN if a run diverged.
  RefComplexity ref;
  /// On the holdout: the training's loss, and the error rate or 1 − R².
  double test_loss = undefined;
  double test_error = undefined;

  bool diverged() const { return std::isnan(ref.no_init); }
};

struct TableRef {
  Task task;
  std::size_t train_rows;
  std::size_t test_rows;
  /// Lowest REF first.
  std::vector<CandidateRef> candidates;
};

/// Algorithm 1 of the REF paper: trains each candidate on the table's labels and, from the same
/// start, on random ones. These are uniform classes, or Gaussians of the target's variance.
TableRef ref_from_table(const Dataset& data, const TableOptions& options);

}  // namespace genbound
