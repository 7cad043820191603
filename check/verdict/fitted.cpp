#include "check/verdict/fitted.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace genbound {
namespace {

bool has_need(const Finding& finding) {
  return finding.verdict != Verdict::assumptions_unmet && finding.needed_constant && !finding.error;
}

/// The cells that differ only in size, from small to large, for the statement or its ablation.
class Series {
 public:
  Series(ClaimResult& result, bool ablated) : result_(result), ablated_(ablated) {}

  /// Returns false, adding nothing, if the cell has no needed constant.
  bool add(std::size_t cell) {
    if ((ablated_ && !result_.cells[cell].ablated) || !has_need(finding(cell))) return false;
    const auto smaller = [&](std::size_t a, std::size_t b) { return size(a) < size(b); };
    cells_.insert(std::upper_bound(cells_.begin(), cells_.end(), cell, smaller), cell);
    return true;
  }

  /// How far the series passes the tests of growth, in logarithms; negative if it fails one.
  /// If `cautious`, each need is taken at the unfavourable end of its interval.
  double growth_margin(bool cautious) const {
    if (cells_.size() < 3) return -infinity;
    const auto log_ratio = [](double a, double b) {
      if (a == infinity) return infinity;  // an overflow has outgrown everything
      return a > 0 ? std::log(a / std::max(b, 0.0)) : -infinity;
    };
    const std::size_t last = cells_.back();
    const double reached = cautious ? need(last).interval.lo : need(last).value;
    double margin = log_ratio(reached, refuting_multiple * constant());
    if (reached == infinity) return margin;
    // Where the bound is negative no constant will do, so there is no growth to measure from.
    std::vector<std::size_t> finite(cells_.begin(), cells_.end() - 1);
    std::erase_if(finite, [&](std::size_t cell) {
      return need(cell).value == infinity || !(size(cell) > 0);
    });
    // One such size will do to extend the series, which adds the second.
    if (finite.size() < (result_.cells[last].plan.is_extension ? 2U : 1U)) return -infinity;
    for (const std::size_t earlier :
         std::span(finite).last(std::min<std::size_t>(finite.size(), 2))) {
      const double before = cautious ? need(earlier).interval.hi : need(earlier).value;
      margin = std::min(margin, log_ratio(reached, before) -
                                    refuting_growth * std::log(size(last) / size(earlier)));
    }
    return margin;
  }

  /// Adds a cell at a larger size, unless the other kind of series has added it already.
  bool extend(const TestCell& test) {
    const CellPlan plan = result_.cells[cells_.back()].plan;
    if (plan.is_extension) return true;
    Block block = plan.block;
    block.set({plan.axis, {number(extension_factor * size(cells_.back()))}});
    auto cell = test(block);
    if (!cell) return false;
    cell->plan.is_extension = true;
    result_.cells.push_back(std::move(*cell));
    return add(result_.cells.size() - 1);
  }

  void judge(bool refuted) {
    const Claim& claim = result_.claim;
    const double margin = growth_margin(false);
    std::vector<std::string> needs;
    for (const std::size_t cell :
         std::span(cells_).last(std::min<std::size_t>(cells_.size(), 12))) {
      needs.push_back(
          fmt::format("{} at {}={}", brief(need(cell).value), claim.along, brief(size(cell))));
    }
    for (const std::size_t cell : cells_) {
      Finding& found = finding(cell);
      found.score = std::isfinite(margin) ? margin / (1 + std::abs(margin)) : margin > 0 ? 1 : -1;
      if (found.verdict != Verdict::violated) continue;
      if (refuted) {
        // That the growth goes on is an extrapolation.
        found.evidence = std::max(found.evidence, Evidence::asymptotic);
        found.note =
            fmt::format("the {} that it needs grows: {}", claim.fit->constant, join(needs, ", "));
      } else {
        found.verdict = Verdict::inconclusive;
        found.note = fmt::format(
            "needs {} = {}, above the fitted {}; only a need that keeps growing with {} refutes "
            "the claim",
            claim.fit->constant, brief(need(cell).value), brief(constant()), claim.along);
      }
    }
  }

 private:
  Finding& finding(std::size_t cell) const {
    return ablated_ ? *result_.cells[cell].ablated : result_.cells[cell].finding;
  }
  const Estimate& need(std::size_t cell) const { return *finding(cell).needed_constant; }
  double size(std::size_t cell) const {
    const Value* value = result_.cells[cell].parameters.find(result_.claim.along);
    return value != nullptr ? std::get<double>(*value) : undefined;
  }
  double constant() const {
    return ablated_ ? result_.fit->ablated_constant : result_.fit->constant;
  }

  ClaimResult& result_;
  bool ablated_;
  std::vector<std::size_t> cells_;
};

std::map<std::string, Series> series_of(ClaimResult& result, bool ablated) {
  std::map<std::string, Series> all;
  for (std::size_t c = 0; c < result.cells.size(); ++c) {
    const CellResult& cell = result.cells[c];
    const bool swept = cell.plan.axis == result.claim.along;
    all.try_emplace(swept ? cell.plan.series : cell.parameters.text(), result, ablated)
        .first->second.add(c);
  }
  return all;
}

}  // namespace

FitResult fit_constants(std::vector<CellResult> cells) {
  FitResult fit{.cells = std::move(cells)};
  const auto raise = [](double& constant, const Finding& finding) {
    if (!has_need(finding)) return;
    // An exact need is rounded up, or a cell that needs just as much would exceed it.
    const auto& [value, interval, evidence] = *finding.needed_constant;
    const bool rounded = evidence == Evidence::exact && interval.bounded() && interval.width() > 0;
    constant = std::fmax(constant, rounded ? interval::rounding_to(interval.hi).hi : value);
  };
  for (const CellResult& cell : fit.cells) {
    raise(fit.constant, cell.finding);
    if (cell.ablated) raise(fit.ablated_constant, *cell.ablated);
  }
  return fit;
}

void judge_growth(ClaimResult& result, const TestCell& test) {
  // One refuting series is enough, and each extension is costly.
  std::map<std::pair<bool, std::string>, bool> refuted;
  for (const bool ablated : {false, true}) {
    for (auto& [name, series] : series_of(result, ablated)) {
      refuted[{ablated, name}] =
          series.growth_margin(true) > 0 && series.extend(test) && series.growth_margin(true) > 0;
      if (refuted[{ablated, name}]) break;
    }
  }
  for (const bool ablated : {false, true}) {
    for (auto& [name, series] : series_of(result, ablated)) series.judge(refuted[{ablated, name}]);
  }
}

}  // namespace genbound
