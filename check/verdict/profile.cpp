#include "check/verdict/profile.hpp"

#include <algorithm>
#include <bit>

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/verdict/verify.hpp"
#include "sim/model/model_simulation.hpp"

namespace genbound {
namespace {

class Profiler {
 public:
  Profiler(const ClaimResult& broken, Settings settings)
      : claim_(broken.claim), centre_(*broken.leading_cell()), settings_(std::move(settings)) {
    claim_.ablate.clear();
    claim_.terms.clear();
    claim_.track.reset();
    settings_.progress = {};
    allowance_ = std::max(budget / 100, fewest_trials * cost_of_trial(settings_));
  }

  std::optional<Profile> run() {
    std::optional<Profile> best;
    const SearchRange* chosen = nullptr;
    for (const SearchRange& range : claim_.search) {
      if (!can_move(range)) continue;
      const double at = centre_.parameters.number(range.name);
      Profile profile{range.name, at, {{at, centre_}}};
      spread(profile, range, 6, budget / 2);
      if (profile.points.size() < 2 || (best && merit(profile) <= merit(*best))) continue;
      best = std::move(profile);
      chosen = &range;
    }
    if (chosen == nullptr) return std::nullopt;
    spread(*best, *chosen, 24, budget);
    for (int halving = 0; halving < 4; ++halving) sharpen(*best, *chosen);
    return best;
  }

 private:
  /// In units of `Simulation::cost`.
  static constexpr double budget = 2e9;
  static constexpr double fewest_trials = 64;

  bool can_move(const SearchRange& range) const {
    const Value* value = centre_.parameters.find(range.name);
    return range.between && range.between->width() > 0 && value != nullptr &&
           std::holds_alternative<double>(*value) &&
           !(claim_.has_slope() && range.name == claim_.along);
  }

  /// First that the claim holds somewhere, and fails beyond the counterexample; then that few
  /// points are excluded; then how far the sides move.
  static std::tuple<bool, bool, bool, double> merit(const Profile& profile) {
    Interval scores{infinity, -infinity};
    std::size_t tested = 0;
    std::size_t failing = 0;
    bool holds = false;
    for (const Profile::Point& point : profile.points) {
      const double score = point.cell.finding.score;
      if (!point.applies() || std::isnan(score)) continue;
      ++tested;
      failing += point.seems_violated() ? 1 : 0;
      holds = holds || point.cell.finding.verdict == Verdict::holds;
      scores = {std::min(scores.lo, score), std::max(scores.hi, score)};
    }
    return {holds, failing > 1, tested >= 5, scores.hi - scores.lo};
  }

  /// Goes outward both ways, so that a setting which is too slow spares the slower ones beyond it.
  void spread(Profile& profile, const SearchRange& range, int steps, double until) {
    for (const int way : {-1, 1}) {
      for (int step = 0; step <= steps && spent_ < until; ++step) {
        const double at = range.at(static_cast<double>(way > 0 ? step : steps - step) / steps);
        if (way * (at - profile.counterexample) > 0 && !add(profile, at)) break;
      }
    }
  }

  /// Halves the first few stretches in which the claim turns.
  void sharpen(Profile& profile, const SearchRange& range) {
    std::vector<double> middles;
    for (std::size_t i = 1; i < profile.points.size() && middles.size() < 4; ++i) {
      const Profile::Point& a = profile.points[i - 1];
      const Profile::Point& b = profile.points[i];
      if (a.seems_violated() != b.seems_violated() || a.applies() != b.applies())
        middles.push_back(range.at((range.position(a.at) + range.position(b.at)) / 2));
    }
    for (const double at : middles) {
      if (spent_ < budget) add(profile, at);
    }
  }

  /// False if that setting is too slow.
  bool add(Profile& profile, double at) {
    const auto place =
        std::partition_point(profile.points.begin(), profile.points.end(),
                             [at](const Profile::Point& point) { return point.at < at; });
    if (place != profile.points.end() && place->at == at) return true;
    Settings settings = settings_;
    settings.assignments.push_back(to_text(Axis{profile.parameter, {number(at)}}));
    try {
      const double cost = cost_of_trial(settings);
      if (fewest_trials * cost > 2 * allowance_) return false;
      const double trials = std::clamp(allowance_ / cost, fewest_trials, 0x1p16);
      settings.schedule = Schedule::single_look(std::bit_floor(static_cast<std::uint64_t>(trials)));
      settings.work_limit = settings.enumeration_limit = allowance_;
      const Verification run = verify({claim_}, settings);
      spent_ += run.exact_work;
      const CellResult* cell = run.claims[0].leading_cell();
      if (cell == nullptr) return true;
      spent_ += cost * static_cast<double>(cell->finding.trials);
      if (!cell->finding.error) profile.points.insert(place, {at, *cell});
    } catch (const InputError&) {
      return true;  // The keys do not go together there, as a list and another length do not.
    } catch (const MachineError&) {
      return false;
    }
    return true;
  }

  double cost_of_trial(const Settings& settings) {
    GridChoice choice{.table = settings.table};
    for (const std::string& assignment : settings.assignments) {
      if (auto axis = parse_axis(claim_, assignment)) choice.overrides.push_back(std::move(*axis));
    }
    const Simulator& simulator = *claim_.simulator;
    double cost = 1;
    for (const CellPlan& plan : expand(claim_, claim_.grid, choice)) {
      for (const Parameters& setting : plan.settings) {
        const auto simulation = simulator.create(
            simulator.complete(simulator.own(setting), settings.table), settings.table);
        cost += simulation->cost();
        spent_ += 3 * model::cost_of_making(*simulation);
      }
    }
    return cost;
  }

  Claim claim_;
  const CellResult& centre_;
  Settings settings_;
  /// The work for one point.
  double allowance_ = 0;
  double spent_ = 0;
};

}  // namespace

bool Profile::Point::seems_violated() const {
  const Finding& finding = cell.finding;
  return finding.verdict == Verdict::violated ||
         (finding.verdict == Verdict::inconclusive && finding.score > 0);
}

std::optional<Profile> profile_of(const ClaimResult& broken,
                                  const std::vector<std::string>& assignments, Settings settings) {
  // A fitted constant is broken by a whole series of sizes, which is a picture already.
  if (broken.claim.fit || broken.cells.empty()) return std::nullopt;
  settings.assignments = assignments;
  return Profiler(broken, std::move(settings)).run();
}

}  // namespace genbound
