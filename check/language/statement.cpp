#include "check/language/statement.hpp"

#include "check/language/algebra.hpp"

namespace genbound {

bool is_inequality(const Expr& expr) {
  return expr->op >= Op::less && expr->op <= Op::greater_equal;
}

Sides sides_of(const Expr& comparison) {
  const bool reversed = comparison->op == Op::greater || comparison->op == Op::greater_equal;
  return {comparison->args[reversed ? 1 : 0], comparison->args[reversed ? 0 : 1], reversed};
}

Expr fitted_inequality(const Expr& bound) {
  if (!is_inequality(bound)) return nullptr;
  const Expr larger = sides_of(bound).larger;
  const bool inside = larger->op == Op::mean && is_inequality(larger->args[0]);
  if (inside && contains(sides_of(bound).smaller, Op::name)) return nullptr;
  if (inside && has_moments(sides_of(bound).smaller)) return nullptr;
  return inside ? larger->args[0] : bound;
}

void check_statement(const Expr& bound) {
  const bool every_draw = bound->op == Op::always;
  if (!every_draw && (!is_comparison(bound->op) || bound->op == Op::not_equal)) {
    fail_at(bound->place, "a statement is one comparison (<=, <, >=, > or ==), or always[...]");
  }
  for (const Expr& side : bound->args) {
    if (contains(side, Op::always)) fail_at(side->place, "always[...] must be the whole statement");
    if (side->op == Op::text) fail_at(side->place, "a statement compares numbers, not text");
  }
  if (!contains(bound, Op::name)) return;
  const Expr inequality = fitted_inequality(bound);
  if (!inequality || contains(sides_of(inequality).smaller, Op::name) ||
      !is_affine(sides_of(inequality).larger, Op::name)) {
    fail_at(bound->place,
            "a fitted constant must be a factor of the larger side, as in E[x] <= c * y; write a "
            "probability as that of success, as in P[x <= c * y] >= 1 - delta");
  }
}

std::vector<Expr> conjuncts_of(const Expr& condition) {
  if (!condition || condition->op != Op::logical_and) return {condition};
  std::vector<Expr> parts = conjuncts_of(condition->args[0]);
  for (Expr& part : conjuncts_of(condition->args[1])) parts.push_back(std::move(part));
  return parts;
}

}  // namespace genbound
