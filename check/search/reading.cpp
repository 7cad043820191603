#include "check/search/reading.hpp"

#include <algorithm>
#include <numbers>

namespace genbound {
namespace {

/// A first look of a thousand trials may well see no failure that is rarer than this.
constexpr double rare_chance = 0.01;
/// No more trials go to an estimate that scores less.
constexpr double least_plausible_score = -0.25;

bool is_of_a_chance(const Finding& finding) {
  return finding.failure && !finding.of_every_draw;
}

/// As 0 against 0, where both sides vanish with what they measure, and neither tells of the other.
bool is_trivial_tie(const Finding& finding) {
  const double side = finding.lhs.value;
  return finding.score == 0 && side == finding.rhs.value && (side == 0 || std::isinf(side));
}

/// A sum that stopped before it reached a far tail gives only an upper limit on its chance.
bool is_cut_short(const Finding& finding) {
  return is_of_a_chance(finding) && finding.trials == 0 &&
         finding.verdict == Verdict::inconclusive && finding.score == 0 &&
         !(finding.tightness.interval.lo > 0.5);
}

/// From 0 to 1, to order the points that have the lowest score. A bound that the ranges make
/// vacuous still has a ratio. Against 0, or a side of the other sign, there is only a distance.
double lean_towards_failure(const Finding& finding) {
  if (finding.cannot_fail)
    return finding.tightness.value > 0 ? std::min(finding.tightness.value, 1.0) : 0;
  const double distance = std::abs(finding.lhs.value - finding.rhs.value);
  if (is_of_a_chance(finding) || !(distance > 0)) return 0;
  return 0.5 - std::atan(std::log(distance)) / std::numbers::pi;
}

double score_of(const CellResult& cell) {
  // Assumptions that the parameters decide must be met first: until then no other is estimated.
  double exact = 0;
  double estimated = 0;
  for (const AssumptionResult& assumption : cell.assumptions) {
    const Finding& gate = assumption.finding;
    if (gate.verdict == Verdict::holds ||
        (gate.verdict == Verdict::inconclusive && gate.score <= 0))
      continue;
    (gate.trials == 0 ? exact : estimated) +=
        1e-9 + (std::isnan(gate.score) ? 1 : std::max(gate.score, 0.0));
  }
  if (exact > 0) return -3 - exact;
  if (estimated > 0) return -2 - estimated / (1 + estimated);
  const Finding& finding = cell.finding;
  if (finding.error || std::isnan(finding.score)) return -infinity;
  if (is_trivial_tie(finding) || is_cut_short(finding)) return -1;
  return finding.score > -1 ? finding.score : -1 + 1e-6 * lean_towards_failure(finding);
}

/// About one standard error of the smaller side, as a part of the sides.
double noise_of(const Finding& finding) {
  if (finding.trials == 0 || finding.of_every_draw || !is_seen(finding)) return 0;
  const auto trials = static_cast<double>(finding.trials);
  const bool is_counted = finding.failure && !finding.tilted;
  const double size = finding.failure ? finding.failure->value + finding.allowed_failure
                                      : std::abs(finding.lhs.value) + std::abs(finding.rhs.value);
  // An interval that rests on a wide range says more of the range than of the noise.
  const double most = is_counted ? 0.5 / std::sqrt(finding.failure->value * trials)
                                 : std::min(2 / std::sqrt(trials), 0.5);
  const double by_interval = (finding.margin.value - finding.margin.interval.lo) / size / 2;
  return by_interval >= 0 ? std::min(by_interval, most) : most;
}

Reading reading_of_cell(const CellResult& cell) {
  const Finding& finding = cell.finding;
  Reading reading{.score = score_of(cell), .trials = finding.trials, .exact = finding.trials == 0};
  reading.merit = reading.score;
  if (!reading.applies()) return reading;
  reading.is_in_doubt = std::any_of(
      cell.assumptions.begin(), cell.assumptions.end(),
      [](const AssumptionResult& gate) { return gate.finding.verdict == Verdict::inconclusive; });
  reading.merit -= (1 + reading.score) * noise_of(finding);
  reading.bound = is_of_a_chance(finding)
                      ? finding.allowed_failure
                      : std::max(std::abs(finding.lhs.value), std::abs(finding.rhs.value));
  reading.is_unseen = !is_seen(finding) || is_cut_short(finding);
  const bool is_sampled = !reading.exact && finding.evidence != Evidence::exact;
  reading.is_rare = is_sampled && finding.failure && finding.failure->value > 0 &&
                    (finding.tilted || finding.failure->value < rare_chance);
  const bool is_settled = finding.verdict == Verdict::holds && !finding.of_every_draw;
  reading.is_open = (is_sampled || is_cut_short(finding)) && !is_settled &&
                    (reading.is_unseen || reading.score > least_plausible_score);
  const double significance =
      finding.margin.value / (finding.margin.value - finding.margin.interval.lo);
  if (reading.score > 0 && significance > 0) reading.significance = significance;
  // Any draw that fails is a violation, however few do.
  if (finding.verdict == Verdict::violated && (!is_sampled || finding.of_every_draw))
    reading.significance = infinity;
  return reading;
}

}  // namespace

Reading reading_of(const ClaimResult& result) {
  Reading furthest;
  std::uint64_t trials = 0;
  for (const CellResult& cell : result.cells) {
    const Reading reading = reading_of_cell(cell);
    if (&cell == result.cells.data() || reading.score < furthest.score) furthest = reading;
    trials = std::max(trials, reading.trials);
  }
  furthest.trials = trials;
  furthest.exact = trials == 0;
  furthest.violated = result.verdict() == Verdict::violated;
  if (furthest.violated) furthest.significance = std::max(furthest.significance, 1.0);
  return furthest;
}

}  // namespace genbound
