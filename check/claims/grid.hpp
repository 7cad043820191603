#pragma once

#include "check/claims/claim.hpp"

namespace genbound {

enum class Preset { quick, full };

inline constexpr std::size_t most_cells = 10000;

/// One cell of a grid, before anything is simulated.
struct CellPlan {
  /// The keys that the grid sets. A slope's cell has one entry for each size, in rising order.
  std::vector<Parameters> settings;
  /// Cells of one series differ only along `axis`, which is empty if nothing is swept.
  std::string axis;
  std::string series;
  /// The cell as it was written, with one value for each axis.
  Block block;
  /// Whether it was added to follow a growing constant further.
  bool is_extension = false;
  /// For each setting, by its text: the true values of its numbers, such as a third for "1/3".
  std::map<std::string, Definitions> exact;
};

struct GridChoice {
  Preset preset = Preset::quick;
  const Population* table = nullptr;
  /// These replace the grid's own axes.
  std::vector<Axis> overrides;
};

/// The distinct cells of the blocks that the choice selects, in the order written.
std::vector<CellPlan> expand(const Claim& claim, const std::vector<Block>& grid,
                             const GridChoice& choice);

/// A grid entry written as text: one of the key's choices, or an expression.
Expr grid_value(const Claim& claim, const std::string& key, Source source);

/// Reads `KEY=V1,V2`, as `--set` takes it. Empty if the claim has no such key.
std::optional<Axis> parse_axis(const Claim& claim, const std::string& assignment);
/// The reverse.
std::string to_text(const Axis& axis);

Expr as_expr(const Value& value);

/// Throws if the blocks have more than `most_cells` cells.
void limit_cells(const Claim& claim, const std::vector<Block>& grid);

}  // namespace genbound
