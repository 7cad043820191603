#pragma once

#include "check/claims/grid.hpp"
#include "check/search/chosen_array.hpp"

namespace genbound {

/// One of a claim's `search` ranges that has more than one value.
struct Dimension {
  SearchRange range;
  /// The parameter's default, which is the simplest value if the range holds it.
  double usual = undefined;

  bool is_size() const { return range.between && range.whole; }
  bool is_real() const { return range.between && !range.whole; }

  /// Those of its range.
  double at(double position) const;
  double position(double value) const;
};

struct Candidate {
  /// A value for each dimension.
  std::vector<double> keys;
  /// One for each `any_…` name that is left to the search.
  std::vector<ChosenArray> arrays;

  bool operator==(const Candidate&) const = default;
  std::uint64_t fingerprint() const;
};

/// The settings that `falsify` may try: the claim's ranges, and its first cell for the other keys.
/// For a slope or a fitted constant, each setting is a series of three sizes.
class SearchSpace {
 public:
  /// The claim must outlive it.
  explicit SearchSpace(const Claim& claim);

  const std::vector<Dimension>& dimensions() const { return dimensions_; }

  /// Sets every key that any block of the claim's grid does, so that `--set` of these axes
  /// reduces the grid to this block. Several threads may call it.
  Block block(const Candidate& candidate) const;
  /// The same, with its arrays written as lists.
  Block listed_block(const Candidate& candidate) const;

  /// The cells of the claim's grid that lie within the ranges, as far as the ranges speak of them.
  std::vector<Candidate> grid_points() const;

  /// Sizes are drawn from the lowest `reach` of their ranges.
  Candidate random(Draws& draws, double reach);
  Candidate nearby(Candidate candidate, Draws& draws);
  /// With one key, or a few, taken anew from their whole ranges.
  Candidate redrawn(Candidate candidate, Draws& draws);
  /// `base`, moved as from `from` to `to`. Between good points, such moves follow a ridge.
  Candidate shifted(Candidate base, const Candidate& from, const Candidate& to, Draws& draws);
  /// With the arrays in the shapes that its keys give them.
  Candidate refitted(Candidate candidate, Draws& draws);

  /// The logarithm of the product of the sizes.
  double size(const Candidate& candidate) const;

 private:
  using Shapes = std::map<std::string, std::vector<std::int32_t>>;

  void move_keys(Candidate& candidate, Draws& draws) const;
  Parameters parameters_of(const Block& block) const;
  const Shapes& shapes_at(const Candidate& candidate);

  const Claim* claim_;
  Block fixed_;
  std::vector<Dimension> dimensions_;
  std::vector<model::Choice> choices_;
  /// By the keys that are not real. A wrong shape does no harm, since shares fit any.
  std::map<std::vector<double>, Shapes> shapes_;
};

}  // namespace genbound
