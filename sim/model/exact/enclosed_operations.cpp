#include "sim/model/exact/enclosed_operations.hpp"

#include <algorithm>

#include "theory/special.hpp"

namespace genbound::model {
namespace {

Real enclose_function(Op op, const Real& a, const Real& b) {
  switch (op) {
    case Op::pi: return Real::pi();
    case Op::exp: return real::exp(a);
    case Op::log: return real::log(a);
    case Op::log2: return real::log2(a);
    case Op::log1p: return real::log1p(a);
    case Op::expm1: return real::expm1(a);
    case Op::sin: return real::sin(a);
    case Op::cos: return real::cos(a);
    case Op::tanh: return real::tanh(a);
    case Op::ndtr: return real::ndtr(a);
    case Op::ndtri: return real::ndtri(a);
    case Op::gammaln: return real::gammaln(a);
    case Op::power: return real::pow(a, b);
    case Op::kl: return real::kl(a, b);
    case Op::rel_entr: return real::rel_entr(a, b);
    case Op::kl_inverse: return real::kl_inverse(a, b);
    case Op::comb: return real::comb(a, b);
    default: return Real::unknown();
  }
}

/// Gaussian elimination, to an upper triangle. Returns whether it found every pivot.
bool triangulate(std::vector<Real>& matrix, std::vector<Real>& sides, std::size_t n) {
  const auto swap_rows = [n](std::vector<Real>& of, std::size_t i, std::size_t k) {
    const std::size_t width = of.size() / n;
    for (std::size_t j = 0; j < width; ++j) std::swap(of[i * width + j], of[k * width + j]);
  };
  const auto subtract_row = [n](std::vector<Real>& of, std::size_t i, std::size_t k,
                                const Real& factor, std::size_t from) {
    const std::size_t width = of.size() / n;
    for (std::size_t j = from; j < width; ++j)
      of[i * width + j] = of[i * width + j] - factor * of[k * width + j];
  };
  for (std::size_t k = 0; k < n; ++k) {
    std::size_t best = k;
    for (std::size_t i = k + 1; i < n; ++i) {
      if (matrix[i * n + k].log2_size() > matrix[best * n + k].log2_size()) best = i;
    }
    if (best != k) {
      swap_rows(matrix, best, k);
      swap_rows(sides, best, k);
    }
    const Real& pivot = matrix[k * n + k];
    if (!pivot.is_finite() || order(pivot, 0).at) return false;
    for (std::size_t i = k + 1; i < n; ++i) {
      const Real factor = matrix[i * n + k] / pivot;
      subtract_row(matrix, i, k, factor, k + 1);
      subtract_row(sides, i, k, factor, 0);
    }
  }
  return true;
}

}  // namespace

double cost_of_enclosing(Op op, const Layout& in, const Layout& out) {
  const auto count = static_cast<double>(std::max(in.count(), out.count()));
  const double arithmetic = Precision::cost_of_sum() + Precision::cost_of_product();
  if (is_decision(op) || op == Op::copy || op == Op::select || op == Op::gather || is_draw(op))
    return count * Precision::cost_of_sum() / 2;
  if (op == Op::kl_inverse || op == Op::ndtri) return count * 40 * Precision::cost_of_function();
  if (op >= Op::ndtr && op <= Op::comb && op != Op::power && op != Op::rel_entr)
    return count * 4 * Precision::cost_of_function();
  if (op >= Op::pi && op <= Op::comb) return count * (arithmetic + Precision::cost_of_function());
  if (op == Op::solve || op == Op::logdet) return count * in.size.back() * 2 * arithmetic;
  return count * (op == Op::dot || op == Op::sqrt || op == Op::divide ? 2 : 1) * arithmetic;
}

Real enclose_element(Op op, const Real& a, const Real& b, const Real& c) {
  switch (op) {
    case Op::copy: return a;
    case Op::negate: return -a;
    case Op::abs: return real::abs(a);
    case Op::square: return a * a;
    case Op::sqrt: return real::sqrt(a);
    case Op::add: return a + b;
    case Op::subtract: return a - b;
    case Op::multiply: return a * b;
    case Op::divide: return a / b;
    case Op::minimum: return real::min(a, b);
    case Op::maximum: return real::max(a, b);
    case Op::clip: return real::min(real::max(a, b), c);
    default: return enclose_function(op, a, b);
  }
}

Real enclose_reduction(Op op, std::span<const Real> row) {
  if (row.empty()) return op == Op::product ? 1 : 0;
  const Op step = op == Op::sum       ? Op::add
                  : op == Op::product ? Op::multiply
                  : op == Op::largest ? Op::maximum
                                      : Op::minimum;
  Real result = row[0];
  for (const Real& x : row.subspan(1)) result = enclose_element(step, result, x, x);
  return result;
}

std::vector<Real> enclose_solution(std::vector<Real> matrix, std::vector<Real> sides,
                                   std::size_t n) {
  if (n == 0) return sides;
  if (!triangulate(matrix, sides, n)) {
    sides.assign(sides.size(), Real::unknown());
    return sides;
  }
  const std::size_t width = sides.size() / n;
  for (std::size_t i = n; i-- > 0;) {
    for (std::size_t side = 0; side < width; ++side) {
      Real& x = sides[i * width + side];
      for (std::size_t j = i + 1; j < n; ++j) x = x - matrix[i * n + j] * sides[j * width + side];
      x = x / matrix[i * n + i];
    }
  }
  return sides;
}

Real enclose_logdet(std::vector<Real> matrix, std::size_t n) {
  std::vector<Real> no_sides;
  if (!triangulate(matrix, no_sides, n)) return Real::unknown();
  Real determinant = 1;
  for (std::size_t i = 0; i < n; ++i) determinant = determinant * matrix[i * n + i];
  return real::log(real::abs(determinant));
}

}  // namespace genbound::model
