#include "check/fitted.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "io/text.hpp"

namespace genbound {
namespace {

struct Rung {
  double size;
  Finding* finding;

  const Estimate& need() const { return *finding->needed_constant; }
};

/// How far the series passes the tests of growth, in logarithms; negative if it fails one.
template <class Low, class High>
double growth_margin(const std::vector<Rung>& rungs, double constant, Low low, High high) {
  if (rungs.size() < 3) return -infinity;
  const auto log_ratio = [](double a, double b) {
    // An overflow, or a negative bound, needs more than any constant.
    if (a == infinity || b == infinity) return infinity;
    return a > 0 ? std::log(a / std::max(b, 0.0)) : -infinity;
  };
  double margin = log_ratio(low(rungs.back().need()), refuting_multiple * constant);
  // Growth that is levelling off passes over two steps, but not over the last one.
  for (const Rung& earlier : std::span(rungs).last(3).first(2)) {
    margin = std::min(margin, log_ratio(low(rungs.back().need()), high(earlier.need())) -
                                  refuting_growth * std::log(rungs.back().size / earlier.size));
  }
  return margin;
}

void judge_series(std::vector<Rung> rungs, double constant, const Claim& claim) {
  std::sort(rungs.begin(), rungs.end(),
            [](const Rung& a, const Rung& b) { return a.size < b.size; });
  const auto value = [](const Estimate& need) { return need.value; };
  const bool refuted = growth_margin(
                           rungs, constant, [](const Estimate& need) { return need.interval.lo; },
                           [](const Estimate& need) { return need.interval.hi; }) > 0;
  const double margin = growth_margin(rungs, constant, value, value);
  std::vector<std::string> needs;
  for (const Rung& rung : rungs) {
    needs.push_back(
        fmt::format("{} at {}={}", brief(rung.need().value), claim.along, brief(rung.size)));
  }
  for (const Rung& rung : rungs) {
    Finding& finding = *rung.finding;
    finding.score = std::isfinite(margin) ? margin / (1 + std::abs(margin)) : margin > 0 ? 1 : -1;
    if (finding.verdict != Verdict::violated) continue;
    if (refuted) {
      finding.evidence = Evidence::asymptotic;  // that the growth goes on is an extrapolation
      finding.note =
          fmt::format("the {} that it needs grows: {}", claim.fit->constant, join(needs, ", "));
    } else {
      finding.verdict = Verdict::inconclusive;
      finding.note = fmt::format(
          "needs {} = {}, above the fitted {}; only a need that keeps growing "
          "with {} refutes the claim",
          claim.fit->constant, brief(rung.need().value), brief(constant), claim.along);
    }
  }
}

bool has_need(const Finding& finding) {
  return finding.verdict != Verdict::assumptions_unmet && finding.needed_constant && !finding.error;
}

}  // namespace

FitResult fit_constants(std::vector<CellResult> cells) {
  FitResult fit{.cells = std::move(cells)};
  const auto raise = [](double& constant, const Finding& finding) {
    if (has_need(finding)) constant = std::fmax(constant, finding.needed_constant->value);
  };
  for (const CellResult& cell : fit.cells) {
    raise(fit.constant, cell.finding);
    if (cell.ablated) raise(fit.ablated_constant, *cell.ablated);
  }
  return fit;
}

void judge_growth(ClaimResult& result) {
  for (const bool ablated : {false, true}) {
    std::map<std::string, std::vector<Rung>> series;
    for (CellResult& cell : result.cells) {
      if (ablated && !cell.ablated) continue;
      Finding& finding = ablated ? *cell.ablated : cell.finding;
      if (!has_need(finding)) continue;
      const bool swept = cell.plan.axis == result.claim.along;
      series[swept ? cell.plan.series : cell.parameters.text()].push_back(
          {cell.parameters.number(result.claim.along), &finding});
    }
    for (auto& [name, rungs] : series) {
      judge_series(std::move(rungs), ablated ? result.fit->ablated_constant : result.fit->constant,
                   result.claim);
    }
  }
}

}  // namespace genbound
