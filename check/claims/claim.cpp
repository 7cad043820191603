#include "check/claims/claim.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace genbound {

void Block::set(const Axis& axis) {
  if (Axis* existing = find_named(axes, axis.name)) {
    *existing = axis;
  } else {
    axes.push_back(axis);
  }
}

const ParameterSpec* Claim::parameter(std::string_view name) const {
  return find_named(simulator->parameters, name);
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
