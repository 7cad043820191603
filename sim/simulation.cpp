#include "sim/simulation.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace genbound {

namespace {

bool has_any(const std::vector<std::string>& all, std::initializer_list<std::string_view> names) {
  return std::find_first_of(all.begin(), all.end(), names.begin(), names.end()) != all.end();
}

}  // namespace

bool Listing::needs(std::initializer_list<std::string_view> names) const {
  return has_any(needed, names);
}

bool Enumeration::needs(std::initializer_list<std::string_view> names) const {
  return has_any(needed, names);
}

ExactParameters Simulation::decimals() const {
  return [this](std::string_view name) { return Real::decimal(given_.number(name)); };
}

std::vector<double> Simulation::exact_means() const {
  const ClosedForms forms = closed_forms(decimals());
  std::vector<double> means(forms.empty() ? 0 : quantities_.size(), undefined);
  for (const auto& [name, mean] : forms) means[column_of(name)] = mean.value();
  return means;
}

bool Simulation::enumerate(const Enumeration& request) const {
  Trials one(quantities_.size(), 0, 1);
  const auto receive = [&](std::span<const Real> outcome, const Real& probability) {
    for (std::size_t q = 0; q < outcome.size(); ++q) one.column(q)[0] = outcome[q].value();
    request.receive(one, std::array{probability.value()});
  };
  const double cutoff = -std::log2(std::clamp(request.cutoff, 1e-308, 0x1p-60));
  return list_outcomes({decimals(), request.needed, cutoff, request.work_limit, 0, receive})
      .has_value();
}

double Simulation::add_constant(std::string name, std::string meaning, Formula formula) {
  const Real value = formula(decimals());
  add_constant({std::move(name), std::move(meaning), value.value(), (1 - value).value(), "",
                std::move(formula)});
  return constants_.back().value;
}

void Simulation::set_rounding(std::initializer_list<std::string_view> names, Rounding rounding) {
  for (const auto name : names) quantities_[column_of(name)].rounding = rounding;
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
