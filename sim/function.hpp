#pragma once

#include <set>

#include "sim/simulator.hpp"

/// A function of the caller's, in place of a simulator.
namespace genbound {

/// One quantity's value in each trial of a batch.
struct Returned {
  /// What the function held the values in.
  enum class Type { truth, double_precision, single_precision };

  std::string name;
  Type type;
  std::vector<double> values;
};

/// Each of its functions gets every parameter, and may be called from several threads at once.
struct TrialFunction {
  /// What a report shows of it.
  std::string text;
  /// The keys and definitions that it reads.
  std::set<std::string> reads;
  /// The keys that take one of some names in place of a number.
  std::vector<ParameterSpec> choices;
  /// So many independent trials, whose randomness `stream` alone decides.
  std::function<std::vector<Returned>(const Parameters&, std::uint64_t stream, std::size_t trials)>
      run;
  /// As `Simulation::cost`.
  std::function<double(const Parameters&)> cost;
  /// The limits that the caller vouches for.
  std::function<std::map<std::string, Interval>(const Parameters&)> ranges;
};

/// `quantities` are those of an earlier batch, and every later one must have them too. The function
/// is not called at a setting that `is_excluded`, unless trials are asked for there.
Simulator function_simulator(std::shared_ptr<const TrialFunction> function,
                             std::vector<ParameterSpec> parameters,
                             std::vector<Returned> quantities,
                             std::function<bool(const Parameters&)> is_excluded);

}  // namespace genbound
