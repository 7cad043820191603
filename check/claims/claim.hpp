#pragma once

#include <map>
#include <optional>

#include "check/claims/verdict.hpp"
#include "check/language/expression.hpp"
#include "sim/simulator.hpp"

namespace genbound {

/// A `let` table: each name stands for its expression.
using Definitions = std::map<std::string, Expr, std::less<>>;

struct Assumption {
  /// Null for a property that the simulator has by construction, and that a table cannot show.
  Expr condition;
  std::string label;
};

/// The values that one key takes: numbers, choices as text, or expressions in the other keys.
struct Axis {
  std::string name;
  std::vector<Expr> values;
};

/// Every combination of its axes' values is a cell.
struct Block {
  enum class Use { always, full_preset, table } use = Use::always;
  std::vector<Axis> axes;

  /// Replaces the axis of the same name, or adds it.
  void set(const Axis& axis);
};

/// Where `falsify` may look: between two numbers, or else among the listed values.
struct SearchRange {
  std::string name;
  std::optional<Interval> between;
  bool whole = false;
  std::vector<Expr> values;
};

/// A constant that is fitted on its own cells, and then frozen.
struct Fit {
  std::string constant;
  std::vector<Block> grid;
  /// Set once it has been fitted, to skip the fitting.
  std::optional<double> frozen;
};

/// One entry of a claim file. docs/language.md describes each field.
struct Claim {
  std::string id;
  std::shared_ptr<const Simulator> simulator;
  Expr statement;
  Definitions let;
  std::vector<Assumption> assumptions;
  std::vector<Block> grid;
  std::vector<SearchRange> search;
  Verdict expected = Verdict::holds;

  std::string along = "n";
  Expr trivial;
  Expr tolerance;
  Expr variance;
  std::optional<Fit> fit;
  std::vector<std::string> terms;
  std::string ablate;
  bool quick_student_gates = false;

  std::string title;
  std::string source;
  std::string fault;
  std::string note;
  std::string repair;
  std::vector<std::string> proof;

  /// Null if the simulator has no such parameter.
  const ParameterSpec* parameter(std::string_view name) const;
  /// Whether a grid or `--set` may give this name a value: a parameter, or a `let` name.
  bool has_key(std::string_view name) const;
  /// Whether the statement takes a slope, directly or through a `let` name.
  bool has_slope() const;
  /// The `let` names that the expressions use, each before those that it uses itself.
  std::vector<std::string> definitions_in(const std::vector<Expr>& expressions) const;
};

}  // namespace genbound
