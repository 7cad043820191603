#pragma once

#include <map>
#include <optional>

#include "check/claims/verdict.hpp"
#include "check/language/expression.hpp"
#include "sim/simulator.hpp"

namespace genbound {

namespace model {
struct Model;
}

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
  /// For an `any_…` name that the claim leaves to the search, which then chooses its numbers.
  bool is_free = false;

  /// The value at a position from 0 to 1, and back. Wide ranges are logarithmic. A listed value is
  /// its index.
  double at(double position) const;
  double position(double value) const;
  /// The same as a grid's value.
  Expr value_at(double position) const;
};

/// A constant that is fitted on its own cells, and then frozen.
struct Fit {
  std::string constant;
  std::vector<Block> grid;
  /// Set once it has been fitted, to skip the fitting.
  std::optional<double> frozen;
};

/// Measures that should rise and fall with a target, as the setting changes. They get no verdict.
struct Track {
  Expr target;
  std::vector<Expr> measures;
  /// To draw beside the target; may be null.
  Expr bound;
};

/// A claim's own experiment; see docs/models.md.
struct ClaimModel {
  std::string text;
  /// Its top-level names, and those among them that an `any_…` sets.
  std::vector<std::string> variables;
  std::vector<std::string> choices;
  /// The keys that it does not read. They are no parameters of its simulator, so that cells which
  /// differ only in these share their trials.
  std::vector<ParameterSpec> unread;
  /// Null for a function, which its `fingerprint` tells from another of the same text.
  std::shared_ptr<const model::Model> parsed;
  std::uint64_t fingerprint = 0;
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

  /// Null for a built-in simulator.
  std::shared_ptr<const ClaimModel> model;
  std::optional<Track> track;

  /// The track's target, its measures, and its bound if it has one.
  std::vector<Expr> tracked() const;
  /// Whether this is one of the model's `any_…` names.
  bool is_choice(std::string_view name) const;
  /// Null if neither the simulator nor the model has such a parameter.
  const ParameterSpec* parameter(std::string_view name) const;
  /// Whether a grid or `--set` may give this name a value: a parameter, or a `let` name.
  bool has_key(std::string_view name) const;
  /// Whether the statement takes a slope, directly or through a `let` name.
  bool has_slope() const;
  /// The `let` names that the expressions use, each before those that it uses itself.
  std::vector<std::string> definitions_in(const std::vector<Expr>& expressions) const;
};

}  // namespace genbound
