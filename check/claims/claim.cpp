#include "check/claims/claim.hpp"

#include <algorithm>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"

namespace genbound {
namespace {

/// Positions are uniform in log(value + offset); with no offset, in the value.
std::optional<double> log_offset(const SearchRange& range) {
  const auto [lo, hi] = *range.between;
  if (lo > 0) return 0;
  if (lo == 0 && range.whole) return 1;
  return lo == 0 && hi > 0 ? std::optional(hi / 30) : std::nullopt;
}

}  // namespace

double SearchRange::at(double position) const {
  position = std::clamp(position, 0.0, 1.0);
  if (!between) {
    const auto count = static_cast<double>(values.size());
    return std::min(std::floor(position * count), count - 1);
  }
  const auto [lo, hi] = *between;
  const auto offset = log_offset(*this);
  const double value =
      offset ? (lo + *offset) * std::pow((hi + *offset) / (lo + *offset), position) - *offset
             : lo + position * (hi - lo);
  // Four digits are fine enough to search with, and keep replay commands short.
  return std::clamp(whole ? std::round(value) : round_to_digits(value, 4), lo, hi);
}

double SearchRange::position(double value) const {
  if (!between) return (value + 0.5) / static_cast<double>(values.size());
  const auto [lo, hi] = *between;
  const auto offset = log_offset(*this);
  return offset ? std::log((value + *offset) / (lo + *offset)) /
                      std::log((hi + *offset) / (lo + *offset))
                : (value - lo) / (hi - lo);
}

Expr SearchRange::value_at(double position) const {
  return between ? number(at(position)) : values[static_cast<std::size_t>(at(position))];
}

void Block::set(const Axis& axis) {
  if (Axis* existing = find_named(axes, axis.name)) {
    *existing = axis;
  } else {
    axes.push_back(axis);
  }
}

std::vector<Expr> Claim::tracked() const {
  if (!track) return {};
  std::vector<Expr> all{track->target};
  all.insert(all.end(), track->measures.begin(), track->measures.end());
  if (track->bound) all.push_back(track->bound);
  return all;
}

bool Claim::is_choice(std::string_view name) const {
  return model && std::count(model->choices.begin(), model->choices.end(), name) > 0;
}

const ParameterSpec* Claim::parameter(std::string_view name) const {
  const ParameterSpec* spec = find_named(simulator->parameters, name);
  return spec == nullptr && model ? find_named(model->unread, name) : spec;
}

bool Claim::has_key(std::string_view name) const {
  return let.contains(name) || parameter(name) != nullptr;
}

bool Claim::has_slope() const {
  const auto names = definitions_in({statement});
  return contains(statement, Op::slope) ||
         std::any_of(names.begin(), names.end(),
                     [&](const std::string& name) { return contains(let.at(name), Op::slope); });
}

std::vector<std::string> Claim::definitions_in(const std::vector<Expr>& expressions) const {
  std::vector<std::string> used;
  std::set<std::string> seen;
  const auto add_from = [&](const Expr& expr) {
    for (const std::string& name : names_in(expr)) {
      if (let.contains(name) && seen.insert(name).second) used.push_back(name);
    }
  };
  for (const Expr& expr : expressions) {
    if (expr) add_from(expr);
  }
  for (std::size_t next = 0; next < used.size();) add_from(let.at(used[next++]));
  return used;
}

}  // namespace genbound
