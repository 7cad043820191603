#include "theory/interval.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numbers>

namespace genbound {
namespace {

/// The next double towards +∞.
double above(double x) {
  if (!(x < infinity)) return x;
  if (x == 0) return std::numeric_limits<double>::denorm_min();
  return std::bit_cast<double>(std::bit_cast<std::int64_t>(x) + (x > 0 ? 1 : -1));
}

double below(double x) {
  return -above(-x);
}

/// Under this size, the error of a product is itself lost to underflow.
constexpr double least_with_known_error = 0x1p-960;

/// Holds rounded + error. Only the sign of the error counts, and NaN stands for either.
Interval enclosing(double rounded, double error) {
  return {error >= 0 ? rounded : below(rounded), error <= 0 ? rounded : above(rounded)};
}

/// The C library's functions are right to one unit in the last place. This allows two.
Interval from_library(double x) {
  return {below(below(x)), above(above(x))};
}

/// An end that came out as ∞ − ∞ or the like says nothing.
Interval widened(double lo, double hi) {
  return {std::isnan(lo) ? -infinity : lo, std::isnan(hi) ? infinity : hi};
}

/// Rounding outward must not carry a result across 0.
Interval with_sign(Interval x, bool positive) {
  return interval::intersect(x, positive ? non_negative : -non_negative);
}

Interval sum_of_ends(double a, double b) {
  const double sum = a + b;
  if (std::isinf(a) || std::isinf(b)) return Interval::point(sum);
  const double part_of_b = sum - a;  // Knuth's two-sum
  return enclosing(sum, (a - (sum - part_of_b)) + (b - part_of_b));
}

/// An infinite end is a limit that no value reaches, so 0·∞ is 0.
Interval product_of_ends(double a, double b) {
  if (a == 0 || b == 0) return Interval::point(0);
  const double product = a * b;
  if (std::isinf(a) || std::isinf(b)) return Interval::point(product);
  if (std::abs(product) >= least_with_known_error)
    return enclosing(product, std::fma(a, b, -product));
  return with_sign(interval::rounding_to(product), (a > 0) == (b > 0));
}

/// For b ≥ 0.
Interval quotient_of_ends(double a, double b) {
  if (a == 0 || std::isinf(b)) return Interval::point(0);
  const double quotient = a / std::abs(b);
  if (b == 0 || std::isinf(a)) return Interval::point(quotient);
  if (std::min(std::abs(a), std::abs(quotient)) >= least_with_known_error)
    return enclosing(quotient, std::fma(-quotient, b, a));
  return with_sign(interval::rounding_to(quotient), a > 0);
}

Interval root_of_end(double x) {
  const double root = std::sqrt(x);
  if (x == 0 || std::isinf(x)) return Interval::point(root);
  return enclosing(root, x < least_with_known_error ? undefined : std::fma(-root, root, x));
}

Interval power_of_end(double x, double p) {
  if (p == 2) return product_of_ends(x, x);
  const double power = std::pow(x, p);
  if (x == 0 || std::abs(x) == 1 || std::isinf(x) || p == 1) return Interval::point(power);
  return with_sign(from_library(power), !std::signbit(power));
}

/// The range of a sine wave that has these values at the ends of x, and a crest at `crest`.
Interval wave(Interval x, double at_lo, double at_hi, double crest) {
  using std::numbers::pi;
  if (!x.bounded()) return {-1, 1};
  const double slack = 1e-14 * (1 + std::max(-x.lo, x.hi));  // for the rounding of the phases
  const auto reaches = [&](double phase) {
    return phase + 2 * pi * std::ceil((x.lo - slack - phase) / (2 * pi)) <= x.hi + slack;
  };
  return {reaches(crest + pi) ? -1 : std::max(from_library(std::min(at_lo, at_hi)).lo, -1.0),
          reaches(crest) ? 1 : std::min(from_library(std::max(at_lo, at_hi)).hi, 1.0)};
}

Interval positive_part(Interval x) {
  return {std::max(x.lo, 0.0), x.hi};
}

}  // namespace

Interval operator-(Interval x) {
  return {-x.hi, -x.lo};
}

Interval operator+(Interval a, Interval b) {
  return widened(sum_of_ends(a.lo, b.lo).lo, sum_of_ends(a.hi, b.hi).hi);
}

Interval operator-(Interval a, Interval b) {
  return a + -b;
}

Interval operator*(Interval a, Interval b) {
  if (a.lo >= 0 && b.lo >= 0)
    return widened(product_of_ends(a.lo, b.lo).lo, product_of_ends(a.hi, b.hi).hi);
  Interval hull{infinity, -infinity};
  for (const Interval corner : {product_of_ends(a.lo, b.lo), product_of_ends(a.lo, b.hi),
                                product_of_ends(a.hi, b.lo), product_of_ends(a.hi, b.hi)}) {
    if (std::isnan(corner.lo)) return {};
    hull = {std::min(hull.lo, corner.lo), std::max(hull.hi, corner.hi)};
  }
  return hull;
}

Interval operator/(Interval a, Interval b) {
  if (b.contains(0)) return {};
  if (b.hi < 0) return -a / -b;
  return widened(quotient_of_ends(a.lo, a.lo < 0 ? b.lo : b.hi).lo,
                 quotient_of_ends(a.hi, a.hi < 0 ? b.hi : b.lo).hi);
}

namespace interval {

Interval rounding_to(double x) {
  return {below(x), above(x)};
}

Interval intersect(Interval a, Interval b) {
  return {std::max(a.lo, b.lo), std::min(a.hi, b.hi)};
}

Interval min(Interval a, Interval b) {
  return {std::min(a.lo, b.lo), std::min(a.hi, b.hi)};
}

Interval max(Interval a, Interval b) {
  return {std::max(a.lo, b.lo), std::max(a.hi, b.hi)};
}

Interval abs(Interval x) {
  return {std::max({0.0, x.lo, -x.hi}), std::max(-x.lo, x.hi)};
}

Interval exp(Interval x) {
  const auto at = [](double end) { return from_library(std::exp(end)); };
  return {std::max(at(x.lo).lo, x.lo >= 0 ? 1.0 : 0.0),
          std::min(at(x.hi).hi, x.hi <= 0 ? 1.0 : infinity)};
}

Interval log(Interval x) {
  if (x.hi < 0) return {};
  const auto at = [](double end) {
    return end == 1 ? Interval::point(0) : from_library(std::log(end));
  };
  return {at(positive_part(x).lo).lo, at(x.hi).hi};
}

Interval sqrt(Interval x) {
  if (x.hi < 0) return {};
  return {root_of_end(positive_part(x).lo).lo, root_of_end(x.hi).hi};
}

Interval pow(Interval base, Interval exponent) {
  const bool may_be_whole = std::ceil(exponent.lo) <= exponent.hi;
  if (!may_be_whole && base.hi >= 0) base = positive_part(base);
  if (exponent.lo != exponent.hi || !exponent.bounded())
    return base.lo >= 0 ? exp(exponent * log(base)) : Interval{};
  const double p = exponent.lo;
  if (p == 0) return Interval::point(1);
  if (p < 0) return Interval::point(1) / pow(base, -exponent);
  if (!may_be_whole && base.hi < 0) return {};
  if (std::fmod(p, 2) == 0) base = abs(base);
  return widened(power_of_end(base.lo, p).lo, power_of_end(base.hi, p).hi);
}

Interval cos(Interval x) {
  return wave(x, std::cos(x.lo), std::cos(x.hi), 0);
}

Interval sin(Interval x) {
  return wave(x, std::sin(x.lo), std::sin(x.hi), std::numbers::pi / 2);
}

Interval floor(Interval x) {
  return {std::floor(x.lo), std::floor(x.hi)};
}

Interval ceil(Interval x) {
  return {std::ceil(x.lo), std::ceil(x.hi)};
}

Interval round(Interval x) {
  return {std::round(x.lo), std::round(x.hi)};
}

}  // namespace interval
}  // namespace genbound
