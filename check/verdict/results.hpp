#pragma once

#include "check/claims/grid.hpp"
#include "check/verdict/finding.hpp"

namespace genbound {

struct AssumptionResult {
  /// Its place in the claim's list. One written with `and` has a result for each part.
  std::size_t index;
  /// `holds` means met, and `violated` not met.
  Finding finding;
  /// The table cannot show whether it is met.
  bool unchecked = false;
};

struct CellResult {
  CellPlan plan;
  /// Every parameter, and the `let` names that the grid sets; for a slope, at its largest size.
  Parameters parameters;
  /// The statement's finding, with the verdict and evidence that the assumptions leave it.
  Finding finding;
  std::vector<AssumptionResult> assumptions;
  bool vacuous = false;
  /// The mean of the bound, and the trivial bound that it has to beat.
  double bound = undefined;
  double trivial = undefined;
  /// The mean of each of the claim's terms.
  std::vector<double> terms;
  /// The finding with the claim's `ablate` term deleted.
  std::optional<Finding> ablated;
  /// The lists that a model's `any_…` parameters stand for.
  Parameters spelled_out;
  /// The model's assertions that gave a range which the verdict used.
  std::vector<std::string> rests_on;
  /// For each of the plan's settings, the mean of each of `Claim::tracked`.
  std::vector<std::vector<Estimate>> tracked;
};

struct FitResult {
  double constant = undefined;
  double ablated_constant = undefined;
  /// These get no verdict.
  std::vector<CellResult> cells;
};

struct ClaimResult {
  Claim claim;
  std::vector<CellResult> cells;
  /// Why cells were left out.
  std::vector<std::string> notes;
  std::optional<FitResult> fit;
  /// Whether the cells are the claim's own, so that `expected` speaks of them.
  bool own_grid = true;

  Verdict verdict() const;
  Verdict ablated_verdict() const;
  Evidence evidence() const;
  bool vacuous() const;
  /// The cell that decides the verdict most clearly: the worst violation, or the tightest cell.
  const CellResult* leading_cell() const;
  /// The largest tightness of the cells that meet the assumptions; vacuous ones come last.
  Estimate tightness() const;
  /// Whether this result makes the run a failed check.
  bool is_surprise() const;
};

}  // namespace genbound
