#pragma once

#include "sim/simulator.hpp"

namespace genbound {

const std::vector<std::shared_ptr<const Simulator>>& simulators();

/// An unknown name is an InputError.
std::shared_ptr<const Simulator> find_simulator(std::string_view name);

}  // namespace genbound
