#pragma once

#include <cmath>
#include <limits>

namespace genbound {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// A closed interval; by default the whole line. Each operation below returns an interval that
/// holds every value the operation can take on its arguments. Boost's intervals differ where bounds
/// need care: there an undefined result is empty, and here it is the whole line.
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

namespace interval {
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
}  // namespace interval

}  // namespace genbound
