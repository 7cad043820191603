#pragma once

#include "check/expression.hpp"
#include "sim/simulation.hpp"

/// The three readings of an expression: as a number, on a block of trials, and over intervals.
/// A condition is 1 or 0, or NaN if it compares something undefined.
namespace genbound {

/// `leaf` gives the value of each column, statistic, name or mean.
double value_of(const Expr& expr, const std::function<double(const Node&)>& leaf);

/// An interval that holds every value that `expr` takes while its leaves stay in theirs.
Interval range_of(const Expr& expr, const std::function<Interval(const Node&)>& leaf);

/// A per-trial expression on the first `count` trials.
std::vector<double> values_on(const Expr& expr, const Trials& trials, std::size_t count);

/// With every part that has no unknowns replaced by its value.
Expr fold(const Expr& expr);

}  // namespace genbound
