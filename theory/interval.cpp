#include "theory/interval.hpp"

#include <algorithm>
#include <numbers>

namespace genbound {
namespace {

/// An end that came out as ∞ − ∞ or the like says nothing.
Interval widened(double lo, double hi) {
  return {std::isnan(lo) ? -infinity : lo, std::isnan(hi) ? infinity : hi};
}

/// An infinite end is a limit that no value reaches, so 0·∞ is 0.
double product_of_ends(double a, double b) {
  return a == 0 || b == 0 ? 0 : a * b;
}

/// The range of a sine wave that has these values at the ends of x, and a crest at `crest`.
Interval wave(Interval x, double at_lo, double at_hi, double crest) {
  using std::numbers::pi;
  if (!x.bounded()) return {-1, 1};
  const auto reaches = [&](double phase) {
    return phase + 2 * pi * std::ceil((x.lo - phase) / (2 * pi)) <= x.hi;
  };
  return {reaches(crest + pi) ? -1 : std::min(at_lo, at_hi),
          reaches(crest) ? 1 : std::max(at_lo, at_hi)};
}

Interval positive_part(Interval x) {
  return {std::max(x.lo, 0.0), x.hi};
}

}  // namespace

Interval operator-(Interval x) {
  return {-x.hi, -x.lo};
}

Interval operator+(Interval a, Interval b) {
  return widened(a.lo + b.lo, a.hi + b.hi);
}

Interval operator-(Interval a, Interval b) {
  return a + -b;
}

Interval operator*(Interval a, Interval b) {
  const auto [lo, hi] = std::minmax({product_of_ends(a.lo, b.lo), product_of_ends(a.lo, b.hi),
                                     product_of_ends(a.hi, b.lo), product_of_ends(a.hi, b.hi)});
  return widened(lo, hi);
}

Interval operator/(Interval a, Interval b) {
  if (b.contains(0)) return {};
  return a * Interval{1 / b.hi, 1 / b.lo};
}

namespace interval {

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
  return {std::exp(x.lo), std::exp(x.hi)};
}

Interval log(Interval x) {
  if (x.hi < 0) return {};
  return {std::log(positive_part(x).lo), std::log(x.hi)};
}

Interval sqrt(Interval x) {
  return pow(x, Interval::point(0.5));
}

Interval pow(Interval base, Interval exponent) {
  if (exponent.lo != exponent.hi) return base.lo >= 0 ? exp(exponent * log(base)) : Interval{};
  const double p = exponent.lo;
  if (p == 0) return Interval::point(1);
  if (p < 0) return Interval::point(1) / pow(base, -exponent);
  if (p != std::floor(p)) {
    if (base.hi < 0) return {};
    base = positive_part(base);
  } else if (std::fmod(p, 2) == 0) {
    base = abs(base);
  }
  return widened(std::pow(base.lo, p), std::pow(base.hi, p));
}

Interval cos(Interval x) {
  return wave(x, std::cos(x.lo), std::cos(x.hi), 0);
}

Interval sin(Interval x) {
  return wave(x, std::sin(x.lo), std::sin(x.hi), std::numbers::pi / 2);
}

}  // namespace interval
}  // namespace genbound
