#include "check/evaluate.hpp"

#include <stdexcept>

#include "theory/tolerance.hpp"

namespace genbound {
namespace {

double truth(double a, double b, bool holds) {
  return std::isnan(a) || std::isnan(b) ? undefined : (holds ? 1 : 0);
}

/// Two values that have both overflowed cannot be ordered.
double compared(double a, double b, bool holds) {
  return std::isinf(a) && a == b ? undefined : truth(a, b, holds);
}

/// Parameters are not subject to a trial's rounding: 1e-13 is not 0.
double compare_constants(Op op, double a, double b) {
  const double order = nearly_equal(a, b) ? 0 : a < b ? -1 : 1;
  const bool below = op == Op::less || op == Op::less_equal || op == Op::not_equal;
  const bool above = op == Op::greater || op == Op::greater_equal || op == Op::not_equal;
  const bool at = op == Op::less_equal || op == Op::greater_equal || op == Op::equal;
  return truth(a, b, order < 0 ? below : order > 0 ? above : at);
}

bool is_true(double x) {
  return x != 0 && !std::isnan(x);
}

/// Calls `use` with the operator as a function of two doubles; a unary one ignores the second.
template <class Use>
auto with_function(Op op, Use use) {
  using D = double;
  switch (op) {
    case Op::negate: return use([](D a, D) { return -a; });
    case Op::add: return use([](D a, D b) { return a + b; });
    case Op::subtract: return use([](D a, D b) { return a - b; });
    case Op::multiply: return use([](D a, D b) { return a * b; });
    case Op::divide: return use([](D a, D b) { return a / b; });
    case Op::power: return use([](D a, D b) { return b == 2 ? a * a : std::pow(a, b); });
    case Op::less: return use([](D a, D b) { return compared(a, b, clearly_less(a, b)); });
    case Op::less_equal: return use([](D a, D b) { return compared(a, b, !clearly_less(b, a)); });
    case Op::greater: return use([](D a, D b) { return compared(a, b, clearly_less(b, a)); });
    case Op::greater_equal:
      return use([](D a, D b) { return compared(a, b, !clearly_less(a, b)); });
    case Op::equal: return use([](D a, D b) { return compared(a, b, tied(a, b)); });
    case Op::not_equal: return use([](D a, D b) { return compared(a, b, !tied(a, b)); });
    case Op::logical_and:
      return use([](D a, D b) { return a == 0 || b == 0 ? 0 : truth(a, b, true); });
    case Op::logical_or:
      return use([](D a, D b) { return is_true(a) || is_true(b) ? 1 : truth(a, b, false); });
    case Op::logical_not: return use([](D a, D) { return truth(a, a, a == 0); });
    case Op::sqrt: return use([](D a, D) { return std::sqrt(a); });
    case Op::log: return use([](D a, D) { return std::log(a); });
    case Op::exp: return use([](D a, D) { return std::exp(a); });
    case Op::abs: return use([](D a, D) { return std::abs(a); });
    case Op::min: return use([](D a, D b) { return std::isnan(b) ? b : std::min(a, b); });
    case Op::max: return use([](D a, D b) { return std::isnan(b) ? b : std::max(a, b); });
    case Op::sin: return use([](D a, D) { return std::sin(a); });
    case Op::cos: return use([](D a, D) { return std::cos(a); });
    case Op::round: return use([](D a, D) { return std::round(a); });
    case Op::floor: return use([](D a, D) { return std::floor(a); });
    case Op::ceil: return use([](D a, D) { return std::ceil(a); });
    default: throw std::logic_error("not an arithmetic operator");
  }
}

double apply(Op op, double a, double b) {
  return with_function(op, [=](auto f) -> double { return f(a, b); });
}

bool is_unknown(const Node& node) {
  return node.args.empty() || info(node.op).syntax == Syntax::bracket;
}

/// A function that rises in each argument, or falls in it, has its extremes at two corners.
Interval between_corners(double lo, double hi) {
  return {std::isnan(lo) ? 0 : lo, std::isnan(hi) ? 1 : hi};
}

Interval as_truth(Interval x) {
  return {x.contains(0) ? 0.0 : 1.0, x.lo == 0 && x.hi == 0 ? 0.0 : 1.0};
}

Interval apply(Op op, Interval a, Interval b) {
  switch (op) {
    case Op::negate: return -a;
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::power: return interval::pow(a, b);
    case Op::less:
    case Op::less_equal: return between_corners(apply(op, a.hi, b.lo), apply(op, a.lo, b.hi));
    case Op::greater:
    case Op::greater_equal: return between_corners(apply(op, a.lo, b.hi), apply(op, a.hi, b.lo));
    case Op::equal:
    case Op::not_equal: return unit_interval;
    case Op::logical_and: return interval::min(as_truth(a), as_truth(b));
    case Op::logical_or: return interval::max(as_truth(a), as_truth(b));
    case Op::logical_not: return Interval::point(1) - as_truth(a);
    case Op::sqrt: return interval::sqrt(a);
    case Op::log: return interval::log(a);
    case Op::exp: return interval::exp(a);
    case Op::abs: return interval::abs(a);
    case Op::min: return interval::min(a, b);
    case Op::max: return interval::max(a, b);
    case Op::sin: return interval::sin(a);
    case Op::cos: return interval::cos(a);
    default: return {apply(op, a.lo, 0), apply(op, a.hi, 0)};  // round, floor and ceil
  }
}

}  // namespace

double value_of(const Expr& expr, const std::function<double(const Node&)>& leaf) {
  if (expr->op == Op::number) return expr->value;
  if (is_unknown(*expr)) return leaf(*expr);
  const double a = value_of(expr->args[0], leaf);
  return apply(expr->op, a, expr->args.size() > 1 ? value_of(expr->args[1], leaf) : a);
}

Interval range_of(const Expr& expr, const std::function<Interval(const Node&)>& leaf) {
  if (expr->op == Op::number) {
    return std::isnan(expr->value) ? Interval{} : Interval::point(expr->value);
  }
  if (is_unknown(*expr)) return leaf(*expr);
  const Interval a = range_of(expr->args[0], leaf);
  const Interval b = expr->args.size() > 1 ? range_of(expr->args[1], leaf) : a;
  const double known = a.lo == a.hi && b.lo == b.hi ? apply(expr->op, a.lo, b.lo) : undefined;
  return std::isnan(known) ? apply(expr->op, a, b) : Interval::point(known);
}

std::vector<double> values_on(const Expr& expr, const Trials& trials, std::size_t count) {
  std::vector<double> values;
  if (expr->op == Op::number) {
    values.assign(count, expr->value);
  } else if (expr->op == Op::column) {
    const auto column = trials.column(expr->index).first(count);
    values.assign(column.begin(), column.end());
  } else {
    values = values_on(expr->args.at(0), trials, count);
    const std::vector<double> second =
        expr->args.size() > 1 ? values_on(expr->args[1], trials, count) : values;
    with_function(expr->op, [&](auto f) {
      for (std::size_t i = 0; i < count; ++i) values[i] = f(values[i], second[i]);
    });
  }
  return values;
}

Expr fold(const Expr& expr) {
  if (expr->args.empty()) return expr;
  Expr folded = map_args(expr, fold);
  const Node& a = *folded->args.front();
  const Node& b = *folded->args.back();
  if (a.op == Op::text && b.op == Op::text) {
    return number((a.text == b.text) == (expr->op == Op::equal) ? 1 : 0);
  }
  if (a.op != Op::number || b.op != Op::number) return folded;
  if (is_comparison(expr->op)) return number(compare_constants(expr->op, a.value, b.value));
  return is_unknown(*folded) ? folded->args[0] : number(apply(expr->op, a.value, b.value));
}

}  // namespace genbound
