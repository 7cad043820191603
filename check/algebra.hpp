#pragma once

#include <optional>

#include "check/expression.hpp"

/// Rewritings of bound expressions that keep their value and improve its estimate.
namespace genbound {

/// Joins each linear combination of means over the same trials into one mean, so that E[a] − E[b]
/// is estimated from the per-trial difference. The expression must be folded.
Expr pair_means(const Expr& expr);

/// 1 − expr, without losing a tiny result to rounding: (1 − u)(1 − v) gives u + v − uv.
/// The expression must have no unknowns, and must not be folded yet.
double complement(const Expr& expr);

struct Fraction {
  Expr numerator;
  Expr denominator;
};

/// The expression as a fraction whose denominator is estimated, if it is one.
std::optional<Fraction> as_fraction(const Expr& expr);

/// The mean of a per-trial expression that is linear in quantities with known means; else NaN.
double linear_mean(const Expr& expr, std::span<const double> column_means);

/// The size of the terms that an expression adds up, which bounds what cancellation leaves of their
/// rounding. Each quantity counts as at least `least`, for the cancellation inside a simulator.
Expr magnitude(const Expr& expr, double least);

/// With `value` in place of each name. After binding, only a fitted constant is still a name.
Expr with_constant(const Expr& expr, double value);
/// Whether the expression is a + b·x in its leaves x of this kind.
bool is_affine(const Expr& expr, Op leaf);

}  // namespace genbound
