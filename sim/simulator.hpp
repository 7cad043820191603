#pragma once

#include <memory>

#include "base/parameters.hpp"
#include "sim/simulation.hpp"

namespace genbound {

class Population;

struct Simulator {
  std::string name;
  std::string summary;
  std::uint64_t default_trials;
  std::vector<ParameterSpec> parameters;
  /// Gets every parameter, each within its domain, and the table if there is one. Throws
  /// InputError for a combination that makes no sense.
  std::function<std::unique_ptr<Simulation>(const Parameters&, const Population*)> create;
  /// The parameters that a table decides; empty if the simulator takes no table.
  std::function<Parameters(const Population&)> table_parameters;

  const ParameterSpec& parameter(std::string_view key) const;

  /// Those of the settings that are parameters of this simulator.
  Parameters own(Parameters settings) const;

  /// Checks the given parameters and adds the others, from the table or the defaults.
  Parameters complete(const Parameters& given, const Population* table = nullptr) const;

  /// The streams of one cell. Different purposes get independent streams.
  StreamKey stream(const Parameters& complete, std::uint64_t seed,
                   std::string_view purpose = "") const;
};

}  // namespace genbound
