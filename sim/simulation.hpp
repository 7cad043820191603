#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/parameters.hpp"
#include "base/random.hpp"
#include "theory/real.hpp"

namespace genbound {

/// How far a trial's double may lie from the true value. By default it is the decimal that it
/// prints as.
struct Rounding {
  double relative = 0;
  double absolute = 0;
  /// If not 0, the true value is a whole number over this, which settles ties.
  double denominator = 0;
  /// Whether a double that is a whole number, such as 0, is taken to be just that.
  bool spares_whole_numbers = false;

  double error_at(double value) const {
    const bool spared =
        spares_whole_numbers && std::abs(value) < 0x1p40 && value == std::trunc(value);
    return spared ? 0 : relative * std::abs(value) + absolute;
  }
};

/// A number that each trial yields.
struct Quantity {
  std::string name;
  std::string meaning;
  /// Proven limits, which are checked on every trial. Finite ones earn finite-sample evidence.
  Interval range;
  /// Takes only the values 0 and 1.
  bool is_event = false;
  /// If not empty: why these parameters leave it undefined.
  std::string undefined_because;
  /// A proven limit on its size that is too wide to be worth using, unless tails rule out
  /// Student's interval.
  double loose_limit = infinity;
  Rounding rounding;
  /// If not empty: the user's assertions on which `range` rests, such as "the assert at
  /// a.toml:7:1".
  std::string range_rests_on;
};

/// A numeric parameter by its name, at the working precision: 0.07 is 7/100, and "1/3" a third.
using ExactParameters = std::function<Real(std::string_view)>;
using Formula = std::function<Real(const ExactParameters&)>;
/// The means that have one, by the quantity's name.
using ClosedForms = std::map<std::string, Real, std::less<>>;

/// A number that the parameters fix.
struct Constant {
  std::string name;
  std::string meaning;
  double value;
  /// 1 − value, where subtracting would lose it.
  double complement = undefined;
  std::string undefined_because;
  /// Without it, no verdict can rest on more than nine digits of the value.
  Formula formula;
};

/// E[numerator]/E[denominator]; if `of_complements`, (1 − E[numerator])/(1 − E[denominator]).
struct RatioOfMeans {
  std::string name;
  std::string meaning;
  std::string numerator;
  std::string denominator;
  bool of_complements = false;
};

/// Consecutive trials, a column for each quantity.
class Trials {
 public:
  Trials(std::size_t quantities, std::uint64_t first, std::size_t count)
      : first_(first), count_(count), values_(quantities * count) {}

  std::uint64_t first() const { return first_; }
  std::size_t count() const { return count_; }
  std::span<double> column(std::size_t q) { return {values_.data() + q * count_, count_}; }
  std::span<const double> column(std::size_t q) const {
    return {values_.data() + q * count_, count_};
  }

  /// A simulation may set this, if a rare trial can be rounded by more than its quantities declare.
  /// It gives how far each value may be off, at many times the trials' cost.
  std::function<Trials(const Trials& these)> measure_rounding;

 private:
  std::uint64_t first_;
  std::size_t count_;
  std::vector<double> values_;
};

/// A request to list a trial's possible outcomes with their probabilities.
struct Listing {
  ExactParameters given;
  /// Only these quantities need be right.
  std::vector<std::string> needed;
  /// Outcomes may be left out, if all together they are less likely than 2^−cutoff.
  double cutoff;
  /// Refuse if it would take longer than this, in the units of `Simulation::cost`.
  double work_limit;
  /// What `receive` takes, in those units.
  double cost_of_outcome = 0;
  /// An outcome has a value for each quantity. It must be possible.
  std::function<void(std::span<const Real> outcome, const Real& probability)> receive;
  /// If set, a quicker way that gives about twelve digits. The values keep to their quantities'
  /// rounding. Each probability is a weight, from 1e-30 to 1, times some number within `unit`.
  std::function<void(const Trials& outcomes, std::span<const double> weights, const Real& unit)>
      receive_many;
  double cost_among_many = 0;

  bool needs(std::initializer_list<std::string_view> names) const;
};

struct Listed {
  /// Whether no possible outcome was left out.
  bool complete = true;
  double work = 0;
  /// Whether each needed quantity is a polynomial in counts, without a kink among the rare
  /// outcomes.
  bool smooth = false;
};

/// As `Listing`, in doubles.
struct Enumeration {
  /// Only these quantities need be right.
  std::vector<std::string> needed;
  /// Outcomes less likely than this may be left out.
  double cutoff;
  /// Refuse if it would take longer than this, in the units of `Simulation::cost`.
  double work_limit;
  std::function<void(const Trials& outcomes, std::span<const double> probabilities)> receive;

  bool needs(std::initializer_list<std::string_view> names) const;
};

/// A simulator at one setting of its parameters.
class Simulation {
 public:
  Simulation() = default;
  virtual ~Simulation() = default;

  const std::vector<Quantity>& quantities() const { return quantities_; }
  const std::vector<Constant>& constants() const { return constants_; }
  const std::vector<RatioOfMeans>& ratios() const { return ratios_; }
  /// If not empty: why it cannot run at this setting. That is an error unless an assumption on the
  /// parameters excludes the setting. It then has no quantities, and may lack constants.
  const std::string& fault() const { return fault_; }
  /// Arrays that a parameter's text stands for: its name, and their numbers as a nested list.
  const Parameters& spelled_out() const { return spelled_out_; }
  /// The column of a quantity that is known to exist.
  std::size_t column_of(std::string_view name) const;

  /// Rough nanoseconds for a trial, from the parameters alone. Budgets are counted in these, so
  /// that the speed of the machine never changes a result.
  virtual double cost() const = 0;

  /// If not 0: how many trials it would have `run` fill at once. A power of two, up to 512.
  virtual std::size_t batch() const { return 0; }

  /// Fills `out`, which starts at a multiple of `group_size`. Called from several threads at once.
  virtual void run(StreamKey key, Trials& out) const = 0;

  virtual ClosedForms closed_forms(const ExactParameters& /*given*/) const { return {}; }

  virtual bool lists_outcomes() const { return false; }
  /// Answers the request, or returns nothing without having called it.
  virtual std::optional<Listed> list_outcomes(const Listing& /*request*/) const { return {}; }

  /// The same two in doubles. A simulation may override these instead, but then a verdict cannot
  /// show an equality. The means are NaN where there is no closed form; or there are none at all.
  virtual std::vector<double> exact_means() const;
  virtual bool enumerate(const Enumeration& request) const;

 protected:
  /// For one that has formulas, closed forms or a list of outcomes.
  explicit Simulation(Parameters given) : given_(std::move(given)) {}

  /// Each parameter as the decimal that it prints as.
  ExactParameters decimals() const;

  void add_quantity(Quantity quantity) { quantities_.push_back(std::move(quantity)); }
  void add_constant(Constant constant) { constants_.push_back(std::move(constant)); }
  /// Returns its value.
  double add_constant(std::string name, std::string meaning, Formula formula);
  void set_rounding(std::initializer_list<std::string_view> names, Rounding rounding);
  void add_ratio(RatioOfMeans ratio) { ratios_.push_back(std::move(ratio)); }
  void set_fault(std::string fault) { fault_ = std::move(fault); }
  void spell_out(std::string_view name, std::string list) {
    spelled_out_.set(name, std::move(list));
  }
  void mark_undefined(std::initializer_list<std::string_view> names, const std::string& reason);

 private:
  Parameters given_;
  std::vector<Quantity> quantities_;
  std::vector<Constant> constants_;
  std::vector<RatioOfMeans> ratios_;
  std::string fault_;
  Parameters spelled_out_;
};

/// A simulation whose trial yields a plain struct of doubles.
template <class Outcome>
class SimulationOf : public Simulation {
 public:
  SimulationOf() = default;

 protected:
  explicit SimulationOf(Parameters given) : Simulation(std::move(given)) {}

  void define(double Outcome::*field, Quantity quantity) {
    fields_.push_back(field);
    add_quantity(std::move(quantity));
  }

  /// In a trial that overflowed, ∞ − ∞ leaves NaN behind. A quantity with a limit on one side only
  /// can have left by the other alone, so it is stored as that infinity.
  void store(const Outcome& outcome, Trials& out, std::size_t row, bool overflowed = false) const {
    for (std::size_t q = 0; q < fields_.size(); ++q) {
      double value = outcome.*fields_[q];
      if (overflowed && std::isnan(value) && quantities()[q].undefined_because.empty()) {
        const Interval range = quantities()[q].range;
        if (std::isinf(range.lo) != std::isinf(range.hi)) value = range.lo + range.hi;
      }
      out.column(q)[row] = value;
    }
  }

  std::vector<double> as_row(const Outcome& outcome) const {
    std::vector<double> row;
    row.reserve(fields_.size());
    for (const auto field : fields_) row.push_back(outcome.*field);
    return row;
  }

 private:
  std::vector<double Outcome::*> fields_;
};

}  // namespace genbound
