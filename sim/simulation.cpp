#include "sim/simulation.hpp"

#include <algorithm>

#include "io/error.hpp"
#include "io/text.hpp"

namespace genbound {

bool Enumeration::needs(std::initializer_list<std::string_view> names) const {
  return std::find_first_of(needed.begin(), needed.end(), names.begin(), names.end()) !=
         needed.end();
}

std::size_t Simulation::column_of(std::string_view name) const {
  const Quantity* quantity = find_named(quantities_, name);
  if (quantity == nullptr) fail<std::logic_error>("no quantity '{}'", name);
  return static_cast<std::size_t>(quantity - quantities_.data());
}

void Simulation::mark_undefined(std::initializer_list<std::string_view> names,
                                const std::string& reason) {
  for (const auto name : names) quantities_[column_of(name)].undefined_because = reason;
}

}  // namespace genbound
