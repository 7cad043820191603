#include "theory/bootstrap.hpp"

#include <algorithm>
#include <random>
#include <unordered_map>

namespace genbound {

Resampler::Resampler(std::size_t rows, std::span<const std::size_t> clusters, std::uint64_t seed)
    : units_(rows), seed_(seed) {
  if (clusters.empty()) return;
  std::unordered_map<std::size_t, std::size_t> units;
  unit_of_row_.reserve(rows);
  for (const std::size_t cluster : clusters) {
    unit_of_row_.push_back(units.try_emplace(cluster, units.size()).first->second);
  }
  units_ = units.size();
}

Multiplicities Resampler::draw(std::size_t resample) const {
  // The standard fixes this engine's output, but not what its distributions make of it.
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  std::mt19937_64 engine(seed_ * golden_ratio + resample);
  Multiplicities of_unit(units_);
  for (std::size_t i = 0; i < units_; ++i) {
    const double uniform = static_cast<double>(engine() >> 12U) * 0x1p-52;
    ++of_unit[static_cast<std::size_t>(uniform * static_cast<double>(units_))];
  }
  if (unit_of_row_.empty()) return of_unit;
  Multiplicities of_row(unit_of_row_.size());
  for (std::size_t row = 0; row < of_row.size(); ++row) of_row[row] = of_unit[unit_of_row_[row]];
  return of_row;
}

double quantile_of_sorted(std::span<const double> sorted, double probability) {
  if (sorted.empty()) return undefined;
  const double place = probability * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)],
                   place - static_cast<double>(below));
}

Percentiles percentiles(std::vector<double> scores) {
  const std::size_t dropped = std::erase_if(scores, [](double score) { return std::isnan(score); });
  std::sort(scores.begin(), scores.end());
  return {{quantile_of_sorted(scores, 0.025), quantile_of_sorted(scores, 0.975)}, dropped};
}

}  // namespace genbound
