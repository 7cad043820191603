#include "check/verdict/tracking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "theory/correlation.hpp"

namespace genbound {
namespace {

using WrittenKeys = std::map<std::string, std::string>;

struct TrackedSetting {
  WrittenKeys keys;
  /// The target, and then the measures.
  const std::vector<Estimate>* values;
};

WrittenKeys written_keys(const CellResult& cell, const Parameters& setting) {
  WrittenKeys keys;
  for (const auto& [name, value] : cell.parameters) keys[name] = to_text(value);
  for (const auto& [name, value] : setting) {
    const Axis* axis = find_named(cell.plan.block.axes, name);
    const bool is_formula =
        axis != nullptr && name != cell.plan.axis && !names_in(axis->values.at(0)).empty();
    keys[name] = is_formula ? to_text(axis->values[0]) : to_text(value);
  }
  return keys;
}

/// Series may cross, and a setting then counts once.
std::vector<TrackedSetting> tracked_settings(const ClaimResult& result, std::size_t column) {
  std::vector<TrackedSetting> settings;
  std::set<WrittenKeys> seen;
  for (const CellResult& cell : result.cells) {
    if (cell.finding.verdict == Verdict::assumptions_unmet) continue;
    for (std::size_t s = 0; s < cell.tracked.size(); ++s) {
      const std::vector<Estimate>& values = cell.tracked[s];
      WrittenKeys keys = written_keys(cell, cell.plan.settings.at(s));
      if (!std::isnan(values[0].value + values[column].value) && seen.insert(keys).second)
        settings.push_back({std::move(keys), &values});
    }
  }
  return settings;
}

/// +1 or −1 if the intervals show that a is above or below b, and otherwise 0.
int side_of(const Estimate& a, const Estimate& b) {
  return a.interval.lo > b.interval.hi ? 1 : a.interval.hi < b.interval.lo ? -1 : 0;
}

Tracking::Pairs pairs_along(const std::string& key, const std::vector<TrackedSetting>& settings,
                            std::size_t column) {
  Tracking::Pairs pairs;
  std::map<WrittenKeys, std::vector<const std::vector<Estimate>*>> lines;
  for (const TrackedSetting& setting : settings) {
    WrittenKeys others = setting.keys;
    others.erase(key);
    auto& line = lines[others];
    const std::vector<Estimate>& own = *setting.values;
    for (const std::vector<Estimate>* other : line) {
      const int agreement = side_of(own[0], (*other)[0]) * side_of(own[column], (*other)[column]);
      ++(agreement > 0 ? pairs.same : agreement < 0 ? pairs.opposite : pairs.unresolved);
    }
    line.push_back(setting.values);
  }
  return pairs;
}

/// Values that agree to ten digits tie, so that the last bits of an exact value rank nothing.
double rank_correlation(const std::vector<TrackedSetting>& settings, std::size_t column) {
  const auto values_in = [&](std::size_t place) {
    std::vector<double> values;
    values.reserve(settings.size());
    for (const TrackedSetting& setting : settings)
      values.push_back(round_to_digits((*setting.values)[place].value, 10));
    return values;
  };
  return settings.size() < 2 ? undefined : kendall(values_in(0), values_in(column));
}

}  // namespace

std::vector<Tracking> tracking_of(const ClaimResult& result) {
  std::vector<Tracking> all;
  if (!result.claim.track) return all;
  for (const Expr& measure : result.claim.track->measures) {
    const std::size_t column = all.size() + 1;
    const std::vector<TrackedSetting> settings = tracked_settings(result, column);
    Tracking& tracking = all.emplace_back(
        Tracking{to_text(measure), settings.size(), rank_correlation(settings, column)});
    std::set<std::string> keys;
    for (const TrackedSetting& setting : settings) {
      for (const auto& key : setting.keys) keys.insert(key.first);
    }
    for (const std::string& key : keys) {
      const Tracking::Pairs pairs = pairs_along(key, settings, column);
      if (pairs.same + pairs.opposite + pairs.unresolved > 0) tracking.pairs[key] = pairs;
    }
  }
  return all;
}

std::string describe_tracking(const ClaimResult& result) {
  std::vector<std::string> parts;
  for (const Tracking& tracking : tracking_of(result)) {
    const double tau = std::round(100 * tracking.kendall) / 100 + 0.0;  // never −0
    if (!std::isnan(tau)) parts.push_back(fmt::format("{:.2f} for {}", tau, tracking.measure));
  }
  if (parts.empty() || !result.claim.track) return "";
  return fmt::format("Over the settings tested, Kendall's τ with {} is {}.",
                     to_text(result.claim.track->target), join(parts, ", "));
}

}  // namespace genbound
