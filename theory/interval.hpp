#pragma once

#include <cmath>
#include <limits>

namespace genbound {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// A closed interval; by default the whole line. Each operation below returns an interval that
/// holds every value the operation can take on its arguments, with its ends rounded outward.
/// Boost's intervals differ where bounds need care: there an undefined result is empty, and here it
/// is the whole line.
struct Interval {
  double lo = -infinity;
  double hi = infinity;

  static Interval point(double x) { return {x, x}; }
  static Interval around(double x, double half_width) { return {x - half_width, x + half_width}; }

  double width() const { return hi - lo; }
  bool bounded() const { return std::isfinite(lo) && std::isfinite(hi); }
  bool contains(double x) const { return lo <= x && x <= hi; }
};

inline constexpr Interval unit_interval{0, 1};
inline constexpr Interval non_negative{0, infinity};

Interval operator-(Interval x);
Interval operator+(Interval a, Interval b);
Interval operator-(Interval a, Interval b);
Interval operator*(Interval a, Interval b);
Interval operator/(Interval a, Interval b);

/// The ways in which one number may lie against another.
struct Order {
  bool below = false;
  bool at = false;
  bool above = false;
};

inline Order order(Interval a, Interval b) {
  return {a.lo < b.hi, a.lo <= b.hi && b.lo <= a.hi, a.hi > b.lo};
}

namespace interval {
/// 1 if the order is sure to be one of those `wanted`, 0 if it is sure not to be, and else both.
inline Interval truth(Order found, Order wanted) {
  const auto meets = [found](bool below, bool at, bool above) {
    return (found.below && below) || (found.at && at) || (found.above && above);
  };
  return {meets(!wanted.below, !wanted.at, !wanted.above) ? 0.0 : 1.0,
          meets(wanted.below, wanted.at, wanted.above) ? 1.0 : 0.0};
}

/// Holds every number that rounds to x, such as the decimal that x prints as.
Interval rounding_to(double x);
Interval intersect(Interval a, Interval b);
Interval min(Interval a, Interval b);
Interval max(Interval a, Interval b);
Interval abs(Interval x);
Interval exp(Interval x);
/// `log`, `sqrt` and fractional powers ignore the negative part of their argument.
Interval log(Interval x);
Interval sqrt(Interval x);
Interval pow(Interval base, Interval exponent);
Interval sin(Interval x);
Interval cos(Interval x);
Interval floor(Interval x);
Interval ceil(Interval x);
Interval round(Interval x);
}  // namespace interval

}  // namespace genbound
