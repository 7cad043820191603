#include "sim/model/trace/numpy.hpp"

#include <algorithm>
#include <numeric>

#include "sim/model/trace/mistake.hpp"

namespace genbound::model {
namespace {

Kind at_least_whole(Kind kind) {
  return std::max(kind, Kind::whole);
}

bool is_never_negative(const Array& x) {
  if (!x.is_fixed()) return x.kind == Kind::condition || x.below > 0;
  for (std::int64_t i = 0; i < x.count(); ++i) {
    if (x.value(i) < 0) return false;
  }
  return true;
}

Array power(Tape& tape, const Array& base, const Array& exponent) {
  const Kind kind =
      is_never_negative(exponent) ? at_least_whole(common_kind(base, exponent)) : Kind::real;
  if (exponent.rank == 0 && exponent.is_fixed()) {
    const double p = exponent.value();
    if (p == 2) return map(tape, Op::square, kind, base);
    if (!base.is_fixed()) {
      if (p == 1) return map(tape, Op::copy, kind, base);
      if (p == 0.5) return map(tape, Op::sqrt, kind, base);
      if (p == -1) return map(tape, Op::divide, kind, tape.number(1, Kind::whole), base);
      if (p == 3) return map(tape, Op::multiply, kind, map(tape, Op::square, kind, base), base);
      if (p == 4) return map(tape, Op::square, kind, map(tape, Op::square, kind, base));
    }
  }
  return map(tape, Op::power, kind, base, exponent);
}

Array sum_or_difference(Tape& tape, Op op, const Array& a, const Array& b) {
  if (common_kind(a, b) == Kind::condition) {
    refuse("NumPy takes the {} of two conditions for logic; to count, write int(a) {} int(b)",
           op == Op::add ? "sum" : "difference", op == Op::add ? '+' : '-');
  }
  return map(tape, op, common_kind(a, b), a, b);
}

/// Python's whole numbers have all their digits, and a remainder needs them.
Array quotient_or_remainder(Tape& tape, Op op, const Array& a, const Array& b) {
  const bool is_small =
      a.below > 0 || (a.rank == 0 && a.is_fixed() && std::abs(a.value()) < 0x1p53);
  if (!is_small && (a.kind == Kind::whole || a.has_lost_digits)) {
    const Array size = map(tape, Op::abs, Kind::real, a);
    const Array lost =
        map(tape, Op::less_equal, Kind::condition, tape.number(0x1p53, Kind::real), size);
    tape.check(map(tape, Op::logical_not, Kind::condition, lost),
               "// and % need every digit of {}, and past 2**53 a double has lost some; take "
               "remainders earlier",
               a);
  }
  return map(tape, op, at_least_whole(common_kind(a, b)), a, b);
}

Array logic(Tape& tape, Op op, const Array& a, const Array& b) {
  if (a.kind != Kind::condition || (b && b.kind != Kind::condition)) {
    refuse(
        "&, | and ~ work on conditions only; put each comparison in brackets, as in "
        "(a < b) & (b < c)");
  }
  return map(tape, op, Kind::condition, a, b);
}

/// `a` is (…, m, k) and `b` (…, k, n).
Array products_of_matrices(Tape& tape, const Array& a, const Array& b, Kind kind) {
  const std::int32_t m = a.size(a.rank - 2);
  const std::int32_t k = a.size(a.rank - 1);
  const std::int32_t n = b.size(b.rank - 1);
  const std::int32_t stack = broadcast_shape({a.layout.size[0]}, {b.layout.size[0]})[0];
  const Array result = tape.room({stack, m, n}, kind, (a.is_fixed() && b.is_fixed()) || k == 0);
  const Array left = broadcast_to(a, {stack, m, k});
  const Array right = broadcast_to(b, {stack, k, n});
  for (std::int32_t s = 0; s < stack && k > 0; ++s) {
    const Array rows = with_new_axis(at_index(left, 0, s), 1);
    const Array columns = transposed(at_index(right, 0, s));
    tape.apply({Op::dot,
                with_new_axis(at_index(result, 0, s), 2),
                {broadcast_to(rows, {m, n, k}), broadcast_to(columns, {m, n, k})}});
  }
  return a.rank < 3 && b.rank < 3 ? at_index(result, 0, 0) : result;
}

}  // namespace

Array map(Tape& tape, Op op, Kind kind, const Array& a, const Array& b, const Array& c) {
  if (a.rank + b.rank + c.rank == 0) return tape.apply(op, kind, {}, {a, b, c});
  const Shape shape = broadcast_shape(broadcast_shape(shape_of(a), shape_of(b)), shape_of(c));
  const auto spread = [&](const Array& x) { return x ? broadcast_to(x, shape) : x; };
  return tape.apply(op, kind, shape, {spread(a), spread(b), spread(c)});
}

Kind common_kind(const Array& a, const Array& b) {
  return std::max(a.kind, b.kind);
}

Array select(Tape& tape, const Array& condition, const Array& a, const Array& b) {
  return map(tape, Op::select, common_kind(a, b), condition, a, b);
}

Array as_condition(Tape& tape, const Array& x) {
  if (x.kind == Kind::condition) return x;
  return map(tape, Op::not_equal, Kind::condition, x, tape.number(0, Kind::whole));
}

Array as_kind(Tape& tape, const Array& x, Kind kind) {
  if (kind < x.kind)
    return kind == Kind::condition ? as_condition(tape, x) : map(tape, Op::truncate, kind, x);
  return map(tape, Op::copy, kind, x);
}

Array checked_whole(Tape& tape, const Array& x, const std::string& cause) {
  Array whole = map(tape, Op::truncate, Kind::whole, x);
  tape.check(map(tape, Op::equal, Kind::condition, whole, x), cause, x);
  return whole;
}

Array operate(Tape& tape, Operator op, const Array& x) {
  if (op == Operator::invert) return logic(tape, Op::logical_not, x, {});
  if (op == Operator::logical_not) return map(tape, Op::logical_not, Kind::condition, x);
  // A whole number has no negative zero.
  if (op == Operator::negate && x.kind != Kind::real)
    return map(tape, Op::subtract, Kind::whole, tape.number(0, Kind::whole), x);
  return map(tape, op == Operator::negate ? Op::negate : Op::copy, at_least_whole(x.kind), x);
}

Array operate(Tape& tape, Operator op, const Array& a, const Array& b) {
  const Kind kind = common_kind(a, b);
  switch (op) {
    case Operator::add: return sum_or_difference(tape, Op::add, a, b);
    case Operator::subtract: return sum_or_difference(tape, Op::subtract, a, b);
    case Operator::multiply: return map(tape, Op::multiply, kind, a, b);
    case Operator::divide: return map(tape, Op::divide, Kind::real, a, b);
    case Operator::floor_divide: return quotient_or_remainder(tape, Op::floor_divide, a, b);
    case Operator::modulo: return quotient_or_remainder(tape, Op::modulo, a, b);
    case Operator::power: return power(tape, a, b);
    case Operator::matrix_product: return matrix_product(tape, a, b);
    case Operator::bit_and: return logic(tape, Op::logical_and, a, b);
    case Operator::bit_or: return logic(tape, Op::logical_or, a, b);
    case Operator::less: return map(tape, Op::less, Kind::condition, a, b);
    case Operator::less_equal: return map(tape, Op::less_equal, Kind::condition, a, b);
    case Operator::greater: return map(tape, Op::less, Kind::condition, b, a);
    case Operator::greater_equal: return map(tape, Op::less_equal, Kind::condition, b, a);
    case Operator::equal: return map(tape, Op::equal, Kind::condition, a, b);
    default: return map(tape, Op::not_equal, Kind::condition, a, b);
  }
}

Array reshaped(Tape& tape, const Array& x, const Shape& shape) {
  return with_shape(is_in_order(x) ? x : tape.copy(x), shape);
}

Array flattened(Tape& tape, const Array& x) {
  return x.rank == 1 ? x : reshaped(tape, x, {static_cast<std::int32_t>(x.count())});
}

Array counting_to(Tape& tape, std::int32_t count) {
  std::vector<double> values(static_cast<std::size_t>(count_of({count})));
  std::iota(values.begin(), values.end(), 0);
  return tape.numbers(values, {count}, Kind::whole);
}

Array identity(Tape& tape, std::int32_t rows, std::int32_t columns) {
  Array matrix = tape.room({rows, columns}, Kind::real, true);
  const Array diagonal = diagonal_of(matrix);
  tape.write(diagonal, broadcast_to(tape.number(1, Kind::real), shape_of(diagonal)));
  return matrix;
}

Array concatenated(Tape& tape, const std::vector<Array>& parts, int axis) {
  const auto across = [&](const Array& part) {
    Shape shape = shape_of(part);
    if (axis < part.rank) shape[static_cast<std::size_t>(axis)] = 0;
    return shape;
  };
  Shape shape = across(parts[0]);
  Kind kind = Kind::condition;
  bool fixed = true;
  for (const Array& part : parts) {
    if (across(part) != across(parts[0])) {
      refuse("the shapes {} and {} cannot be joined along axis {}", shape_text(shape_of(parts[0])),
             shape_text(shape_of(part)), axis);
    }
    shape[static_cast<std::size_t>(axis)] += part.size(axis);
    count_of(shape);
    kind = std::max(kind, part.kind);
    fixed = fixed && (part.is_fixed() || part.count() == 0);
  }
  Array joined = tape.room(shape, kind, fixed);
  for (std::int32_t at = 0; const Array& part : parts) {
    tape.apply({Op::copy, sliced(joined, axis, at, part.size(axis)), {part}});
    at += part.size(axis);
  }
  return joined;
}

Array stacked(Tape& tape, std::vector<Array> parts, int axis) {
  const Shape shape = shape_of(parts[0]);
  for (Array& part : parts) {
    if (shape_of(part) != shape) {
      refuse("the parts of an array need one shape, but these have {} and {}", shape_text(shape),
             shape_text(shape_of(part)));
    }
    part = with_new_axis(part, axis);
  }
  return concatenated(tape, parts, axis);
}

Shape all_axes(const Array& x) {
  Shape axes(static_cast<std::size_t>(x.rank));
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Array reduce(Tape& tape, Op op, const Array& x, const Shape& axes, bool keep_axes) {
  Shape order;
  Shape kept;
  Shape with_ones;
  std::int32_t length = 1;
  for (const std::int32_t axis : all_axes(x)) {
    const bool goes = std::count(axes.begin(), axes.end(), axis) > 0;
    with_ones.push_back(goes ? 1 : x.size(axis));
    if (goes) {
      length *= x.size(axis);
    } else {
      order.push_back(axis);
      kept.push_back(x.size(axis));
    }
  }
  const Shape& shape = keep_axes ? with_ones : kept;
  const bool picks = op == Op::argmax || op == Op::argmin;
  const bool accumulates = op == Op::sum || op == Op::product;
  const Kind kind = picks ? Kind::whole : accumulates ? at_least_whole(x.kind) : x.kind;
  if (length == 0) {
    if (!accumulates) tape.fault("an empty array has no largest or smallest element");
    return tape.copy(broadcast_to(tape.number(op == Op::sum ? 0 : 1, kind), shape));
  }

  order.insert(order.end(), axes.begin(), axes.end());
  Shape rows = kept;
  rows.push_back(length);
  const Array input =
      axes.size() == 1 ? permuted(x, order) : reshaped(tape, permuted(x, order), rows);
  rows.back() = 1;
  Array result = with_shape(tape.apply(op, kind, rows, {input}), shape);
  if (picks && result.rank == 0) result.below = length;
  return result;
}

Array along_axis(Tape& tape, Op op, const Array& x, int axis) {
  Shape order = all_axes(x);
  std::swap(order[static_cast<std::size_t>(axis)], order.back());
  const Array rows = permuted(x, order);
  const Kind kind = op == Op::argsort ? Kind::whole
                    : op == Op::sort  ? x.kind
                                      : at_least_whole(x.kind);
  return permuted(tape.apply(op, kind, shape_of(rows), {rows}), order);
}

Array softmax(Tape& tape, const Array& x, const Shape& axes) {
  const Array shifted =
      map(tape, Op::subtract, Kind::real, x, reduce(tape, Op::largest, x, axes, true));
  const Array weights = map(tape, Op::exp, Kind::real, shifted);
  return map(tape, Op::divide, Kind::real, weights, reduce(tape, Op::sum, weights, axes, true));
}

Array matrix_product(Tape& tape, const Array& a, const Array& b) {
  if (a.rank == 0 || b.rank == 0 || a.size(a.rank - 1) != b.size(std::max(b.rank - 2, 0))) {
    refuse("@ cannot multiply the shapes {} and {}: {}", shape_text(shape_of(a)),
           shape_text(shape_of(b)),
           a.rank == 0 || b.rank == 0 ? "write * for a scalar"
                                      : "the first's columns must be as many as the second's rows");
  }
  const Kind kind = common_kind(a, b);
  if (kind == Kind::condition)
    refuse("NumPy takes @ on two conditions for logic; to count, write int(a) @ b");
  Array product = products_of_matrices(tape, a.rank == 1 ? with_new_axis(a, 0) : a,
                                       b.rank == 1 ? with_new_axis(b, 1) : b, kind);
  if (a.rank == 1) product = at_index(product, product.rank - 2, 0);
  if (b.rank == 1) product = at_index(product, product.rank - 1, 0);
  return product;
}

}  // namespace genbound::model
