#include "sim/simulator.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace genbound {

const ParameterSpec& Simulator::parameter(std::string_view key) const {
  if (const ParameterSpec* spec = find_named(parameters, key)) return *spec;
  fail("{} has no parameter '{}'; {}", name, key, suggestion(key, names_of(parameters)));
}

Parameters Simulator::own(Parameters settings) const {
  std::erase_if(settings,
                [&](const Setting& s) { return find_named(parameters, s.name) == nullptr; });
  return settings;
}

Parameters Simulator::complete(const Parameters& given, const Population* table) const {
  for (const auto& [key, value] : given) parameter(key).check(value);
  if (table != nullptr && !table_parameters) {
    fail<NotApplicable>("the {} simulator takes no table", name);
  }
  const Parameters decided = table != nullptr ? table_parameters(*table) : Parameters{};
  Parameters all;
  for (const ParameterSpec& spec : parameters) {
    const Value* value = given.find(spec.name);
    if (table != nullptr && spec.from_table) {
      if (value != nullptr) fail("with --data, the table decides '{}'", spec.name);
      if (const Value* measured = decided.find(spec.name)) all.set(spec.name, *measured);
      continue;
    }
    const auto* other = std::get_if<std::string>(&spec.fallback);
    if (value == nullptr && other != nullptr && spec.domain.choices.empty())
      value = all.find(*other);
    all.set(spec.name, value != nullptr ? *value : spec.fallback);
  }
  return all;
}

StreamKey Simulator::stream(const Parameters& complete, std::uint64_t seed,
                            std::string_view purpose) const {
  // Only what differs from the defaults is hashed, so a new parameter changes no earlier run. What
  // a table decides is measured, and its last digit may depend on the order of the columns.
  std::string cell = name + '|' + std::string(purpose);
  for (const auto& [key, value] : complete) {
    const auto* number = std::get_if<double>(&value);
    const bool plain = number == nullptr || !parameter(key).from_table;
    if (value == parameter(key).fallback) continue;
    cell += fmt::format("|{}={}", key, plain ? to_text(value) : fmt::format("{:.9g}", *number));
  }
  return {seed, stable_hash(cell)};
}

}  // namespace genbound
