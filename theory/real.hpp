#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "theory/interval.hpp"

namespace genbound {

/// Sets this thread's working precision, in bits, for as long as it lives.
class Precision {
 public:
  static constexpr long least = 128;
  static constexpr long most = 1L << 17;
  /// Each new attempt has this many times the bits.
  static constexpr long step = 4;

  explicit Precision(long bits);
  Precision(const Precision&) = delete;
  Precision& operator=(const Precision&) = delete;
  ~Precision();

  static long bits();
  /// Rough nanoseconds for a sum, for a product, and for a function such as exp.
  static double cost_of_sum();
  static double cost_of_product();
  static double cost_of_function();

 private:
  long outer_;
};

/// An enclosure of a real number: a fraction, plus one of Arb's balls for what is no fraction.
/// Rounding is inside the ball, and nothing overflows or underflows. Keeping the two parts apart
/// lets 1 − (1 − u) give back u, however small. It may also be ±∞, or undefined.
///
/// One step is not rigorous. A difference that still holds 0, at 256 bits more than four times its
/// `depth`, is taken to be 0. No finite precision could show an equality otherwise.
class Real {
 public:
  Real();
  template <std::integral Whole>
  Real(Whole whole) : Real() {
    assign(static_cast<std::int64_t>(whole), 1);
  }
  Real(const Real& other);
  Real(Real&& other) noexcept;
  Real& operator=(Real other) noexcept;
  ~Real();

  static Real fraction(std::int64_t numerator, std::int64_t denominator);
  /// From digits with an optional sign, point and exponent.
  static Real decimal(std::string_view text);
  /// The decimal that a double prints as: 0.07 is 7/100.
  static Real decimal(double value);
  /// The very number that a double holds.
  static Real binary(double value);
  /// Some number within `radius` of the decimal.
  static Real around(double value, double radius);
  /// Some number from `a` to `b`.
  static Real between(const Real& a, const Real& b);
  static Real pi();
  /// As 0/0 is.
  static Real not_a_number();
  /// Not enclosed at this precision: it may be any number, or none.
  static Real unknown();

  /// A known fraction.
  bool is_exact() const;
  bool is_zero() const;
  bool is_finite() const;
  bool is_infinite() const;
  bool is_undefined() const;
  /// Whether that many leading bits are known. What is infinite or undefined has all of them.
  bool has_bits(long bits) const;

  /// The middle of the enclosure; 0 if it holds 0, and NaN if it is unknown.
  double value() const;
  Interval interval() const;
  /// About log₂ of the largest size that it may have.
  double log2_size() const;
  /// With that many digits, at any size: "1.5e-740".
  std::string text(int digits) const;
  /// Every digit of a fraction.
  std::string exact_text() const;

  /// How many bits below its own size lies the smallest term that was added to make it.
  double depth() const;
  /// For a long sum whose smallest terms say nothing about how near it can come to another number.
  Real with_depth(double depth) const;
  /// As a ball alone, which is faster in long recurrences.
  Real rounded() const;

  struct Parts;
  Parts& parts();
  const Parts& parts() const;

 private:
  void assign(std::int64_t numerator, std::int64_t denominator);

  /// Holds the `Parts`, so that FLINT's headers and macros stay out of other files.
  alignas(std::int64_t) std::array<std::byte, 80> storage_;
};

Real operator-(const Real& x);
Real operator+(const Real& a, const Real& b);
Real operator-(const Real& a, const Real& b);
Real operator*(const Real& a, const Real& b);
/// As for doubles, 1/0 is ∞.
Real operator/(const Real& a, const Real& b);

/// Unless `defined`, one of the two may be no number.
struct RealOrder : Order {
  bool defined = true;
};
RealOrder order(const Real& a, const Real& b);

namespace real {
/// 1 if the order is sure to be one of those `wanted`, 0 if it is sure not to be.
Real truth(RealOrder found, Order wanted);
Real min(const Real& a, const Real& b);
Real max(const Real& a, const Real& b);
Real abs(const Real& x);
Real exp(const Real& x);
Real log(const Real& x);
Real sqrt(const Real& x);
Real pow(const Real& base, const Real& exponent);
Real sin(const Real& x);
Real cos(const Real& x);
Real floor(const Real& x);
Real ceil(const Real& x);
/// Halves go away from 0.
Real round(const Real& x);
}  // namespace real

}  // namespace genbound
