#pragma once

#include "check/language/expression.hpp"

/// The shape of a statement whose names are bound.
namespace genbound {

struct Sides {
  Expr smaller;
  Expr larger;
  bool reversed;
};

bool is_inequality(const Expr& expr);
Sides sides_of(const Expr& comparison);

/// The inequality that a fitted constant scales: the statement's, or the one in P[…] ≥ 1 − δ.
Expr fitted_inequality(const Expr& bound);

/// Throws an InputError, with the place, unless this is something that can be tested.
void check_statement(const Expr& bound);

/// The parts that `and` joins.
std::vector<Expr> conjuncts_of(const Expr& condition);

}  // namespace genbound
