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
  struct Price {
    /// As `Simulation::cost`.
    double cost = 1;
    /// The most trials to ask for at once.
    double batch = 1;
  };

  /// What a report shows of it.
  std::string text;
  /// The keys and definitions that it reads.
  std::set<std::string> reads;
  /// The keys that take one of some names in place of a number.
  std::vector<ParameterSpec> choices;
  /// How far rounding may move a value, beyond its last digits, if the caller says.
  std::optional<double> rounding;
  /// So many independent trials, whose randomness `stream` alone decides.
  std::function<std::vector<Returned>(const Parameters&, std::uint64_t stream, std::size_t trials)>
      run;
  std::function<Price(const Parameters&)> price;
  /// The limits that the caller vouches for.
  std::function<std::map<std::string, Interval>(const Parameters&)> ranges;
  std::function<void(const std::string&)> warn;
};

/// A batch's values of one quantity. Unless there is a finite one for each trial, it is an
/// InputError.
const Returned& checked_column(const std::vector<Returned>& batch, const std::string& name,
                               std::size_t trials, const Parameters& at);

/// The function is not called at a setting that `is_excluded`, unless trials are asked for there.
Simulator function_simulator(std::shared_ptr<const TrialFunction> function,
                             std::vector<ParameterSpec> parameters,
                             std::vector<Quantity> quantities,
                             std::function<bool(const Parameters&)> is_excluded);

}  // namespace genbound
