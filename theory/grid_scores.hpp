#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "theory/interval.hpp"

/// Scores that ask whether a measure μ follows a target g whichever hyperparameter moves it; see
/// docs/correlate.md.
namespace genbound {

/// One setting of the hyperparameters, and its runs: at least one, and no NaN.
struct Configuration {
  /// For each axis, a number that stands for its value.
  std::vector<std::int32_t> levels;
  std::vector<double> measure;
  std::vector<double> target;
};

struct GranulatedKendall {
  /// Ψ: the mean of the defined ψᵢ.
  double mean = undefined;
  /// ψᵢ: the mean of the defined τb over the groups in which only axis i varies.
  std::vector<double> by_axis;
};
/// Each configuration counts as the mean of its runs.
GranulatedKendall granulated_kendall(const std::vector<Configuration>& grid, std::size_t axes);

/// The least I(V_μ; V_g | U) / H(V_g | U) over sets S of up to two axes. For an ordered pair (a, b)
/// of configurations, V_μ = [μa > μb], V_g = [ga > gb], and U is both members' values on S. Each
/// configuration counts as the mean of its runs. NaN if V_g never varies, and empty if the work
/// would take minutes: it grows as the configurations times the values that S takes.
std::optional<double> conditional_mutual_information(const std::vector<Configuration>& grid,
                                                     std::size_t axes);

/// An environment is two configurations that differ on one axis. It needs this effective number of
/// pairs of runs, (Σκ)² / Σκ².
inline constexpr double least_effective_pairs = 12;

struct SignErrors {
  std::size_t environments = 0;
  double max = undefined;
  double percentile_90 = undefined;
  double mean = undefined;
};
/// How often μ and g move opposite ways. Each pair of runs is weighted by the confidence that a
/// test set of this size gives in the sign of its Δg. Empty if the work would take minutes: it
/// grows as the pairs of distinct runs.
std::optional<SignErrors> sign_errors(const std::vector<Configuration>& grid, std::size_t axes,
                                      double test_size);

}  // namespace genbound
