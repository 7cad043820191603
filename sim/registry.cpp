#include "sim/registry.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace genbound {

// Each is defined beside its simulator.
// NOLINTBEGIN(readability-redundant-declaration): in a unity build
Simulator sgd_simulator();
Simulator sgld_simulator();
Simulator one_step_simulator();
Simulator linear_simulator();
Simulator online_simulator();
Simulator control_simulator();
// NOLINTEND(readability-redundant-declaration)

const std::vector<std::shared_ptr<const Simulator>>& simulators() {
  static const std::vector<std::shared_ptr<const Simulator>> all = {
      std::make_shared<Simulator>(sgd_simulator()),
      std::make_shared<Simulator>(sgld_simulator()),
      std::make_shared<Simulator>(linear_simulator()),
      std::make_shared<Simulator>(online_simulator()),
      std::make_shared<Simulator>(one_step_simulator()),
      std::make_shared<Simulator>(control_simulator()),
  };
  return all;
}

std::shared_ptr<const Simulator> find_simulator(std::string_view name) {
  std::vector<std::string> names;
  for (const auto& simulator : simulators()) {
    if (simulator->name == name) return simulator;
    names.push_back(simulator->name);
  }
  fail("unknown simulator '{}'; {}", name, suggestion(name, names));
}

}  // namespace genbound
