// Making a Real, reading it, and its arithmetic.

#include <algorithm>
#include <charconv>
#include <memory>
#include <new>
#include <utility>

#include "theory/real_parts.hpp"

namespace genbound {
namespace {

using real::Kind;

thread_local long working_bits = Precision::least;

constexpr double bits_of_a_tie = 256;
/// Two sides may share the first terms of their series in a small quantity.
constexpr double orders_of_a_tie = 4;

double log2_size_of(const fmpq_t x) {
  if (fmpq_is_zero(x) != 0) return -infinity;
  return static_cast<double>(fmpz_bits(fmpq_numref(x))) -
         static_cast<double>(fmpz_bits(fmpq_denref(x)));
}

double exponent_of(const fmpz* exponent) {
  if (!COEFF_IS_MPZ(*exponent)) return static_cast<double>(*exponent);
  return fmpz_bits(exponent) < 1000 ? fmpz_get_d(exponent) : fmpz_sgn(exponent) * 0x1p1000;
}

double log2_radius_of(const arb_t x) {
  return arb_is_exact(x) != 0 ? -infinity : exponent_of(MAG_EXPREF(arb_radref(x)));
}

double log2_size_of(const arb_t x) {
  const double middle =
      arf_is_zero(arb_midref(x)) != 0 ? -infinity : exponent_of(ARF_EXPREF(arb_midref(x)));
  return std::max(middle, log2_radius_of(x));
}

void fold_anchor_in(Real::Parts& x) {
  Real anchor;
  arb_set_fmpq(anchor.parts().ball, x.anchor, working_bits);
  arb_add(x.ball, x.ball, anchor.parts().ball, working_bits);
  fmpq_zero(x.anchor);
}

/// to += ball·fraction
void add_product(arb_t to, const arb_t ball, const fmpq_t fraction) {
  if (arb_is_zero(ball) != 0 || fmpq_is_zero(fraction) != 0) return;
  Real product;
  arb_mul_fmpz(product.parts().ball, ball, fmpq_numref(fraction), working_bits);
  arb_div_fmpz(product.parts().ball, product.parts().ball, fmpq_denref(fraction), working_bits);
  arb_add(to, to, product.parts().ball, working_bits);
}

/// How x may lie against 0. It must be a number.
Order sign_of(const Real& x) {
  const auto& [anchor, ball, depth, kind] = x.parts();
  if (kind != Kind::finite)
    return {kind == Kind::minus_infinity, false, kind == Kind::plus_infinity};
  if (const int sign = fmpq_sgn(anchor); sign != 0) return {sign<0, false, sign> 0};
  return {arb_contains_negative(ball) != 0, arb_contains_zero(ball) != 0,
          arb_contains_positive(ball) != 0};
}

Real sum(const Real& a, const Real& b, bool subtract) {
  if (real::may_be_no_number(a) || real::may_be_no_number(b)) return real::no_number(a, b);
  if (b.is_infinite()) {
    Real infinite = subtract ? -b : b;
    return a.is_infinite() && a.parts().kind != infinite.parts().kind ? Real::not_a_number()
                                                                      : std::move(infinite);
  }
  if (a.is_infinite() || b.is_zero()) return a;
  if (a.is_zero()) return subtract ? -b : b;

  Real result;
  auto& [anchor, ball, depth, kind] = result.parts();
  if (fmpq_is_zero(a.parts().anchor) == 0 || fmpq_is_zero(b.parts().anchor) == 0)
    (subtract ? fmpq_sub : fmpq_add)(anchor, a.parts().anchor, b.parts().anchor);
  if (!a.is_exact() || !b.is_exact())
    (subtract ? arb_sub : arb_add)(ball, a.parts().ball, b.parts().ball, working_bits);
  const double size_a = a.log2_size();
  const double size_b = b.log2_size();
  const double size = std::max(size_a, size_b);
  real::tidy(result, std::max(size - size_a + a.depth(), size - size_b + b.depth()));
  real::settle_tie(result, size);
  return result;
}

Real inverse(const Real& x) {
  if (real::may_be_no_number(x)) return x;
  if (x.is_infinite()) return 0;
  if (x.is_zero()) return real::infinite(true);
  Real result;
  auto& [anchor, ball, depth, kind] = result.parts();
  if (fmpq_is_zero(x.parts().anchor) != 0) {
    arb_inv(ball, x.parts().ball, working_bits);
  } else {
    // 1/(q + β) = 1/q − β/(q + β)/q
    fmpq_inv(anchor, x.parts().anchor);
    if (!x.is_exact()) {
      Real share = x.rounded();
      arb_div(share.parts().ball, x.parts().ball, share.parts().ball, working_bits);
      add_product(ball, share.parts().ball, anchor);
      arb_neg(ball, ball);
    }
  }
  real::tidy(result, x.depth());
  return result;
}

Real of_kind(Kind kind) {
  Real x;
  x.parts().kind = kind;
  return x;
}

std::string owned(char* text) {
  return std::unique_ptr<char, decltype(&flint_free)>(text, flint_free).get();
}

}  // namespace

namespace real {

Real infinite(bool positive) {
  return of_kind(positive ? Kind::plus_infinity : Kind::minus_infinity);
}

bool may_be_no_number(const Real& x) {
  return x.parts().kind == Kind::no_number || x.parts().kind == Kind::unknown;
}

Real no_number(const Real& a, const Real& b) {
  return a.is_undefined() || b.is_undefined() ? Real::not_a_number() : Real::unknown();
}

void tidy(Real& x, double depth) {
  Real::Parts& parts = x.parts();
  parts.depth = depth;
  if (arb_is_finite(parts.ball) == 0) {
    x = Real::unknown();
  } else if (fmpq_is_zero(parts.anchor) == 0 &&
             (length_of(parts.anchor) > longest_fraction() ||
              log2_size_of(parts.ball) > log2_size_of(parts.anchor) - anchor_lead)) {
    fold_anchor_in(parts);
  }
}

void settle_tie(Real& x, double log2_size_of_terms) {
  auto& [anchor, ball, depth, kind] = x.parts();
  if (kind != Kind::finite || fmpq_is_zero(anchor) == 0 || arb_is_exact(ball) != 0) return;
  const double agreed = log2_size_of_terms - log2_radius_of(ball);
  if (agreed >= bits_of_a_tie + orders_of_a_tie * depth && arb_contains_zero(ball) != 0) x = 0;
}

}  // namespace real

Precision::Precision(long bits) : outer_(std::exchange(working_bits, bits)) {}

Precision::~Precision() {
  working_bits = outer_;
}

long Precision::bits() {
  return working_bits;
}

double Precision::cost_of_sum() {
  return 100 + static_cast<double>(working_bits) / 32;
}

double Precision::cost_of_product() {
  return 100 + 100 * std::pow(static_cast<double>(working_bits) / 1024, 1.6);
}

double Precision::cost_of_function() {
  return 700 + 3000 * std::pow(static_cast<double>(working_bits) / 1024, 1.8);
}

Real::Real() {
  static_assert(sizeof(Parts) <= sizeof(storage_) && alignof(Parts) <= alignof(Real));
  auto* made = new (storage_.data()) Parts;
  fmpq_init(made->anchor);
  arb_init(made->ball);
  made->depth = 0;
  made->kind = Kind::finite;
}

Real::Real(const Real& other) : Real() {
  fmpq_set(parts().anchor, other.parts().anchor);
  if (arb_is_zero(other.parts().ball) == 0) arb_set(parts().ball, other.parts().ball);
  parts().depth = other.parts().depth;
  parts().kind = other.parts().kind;
}

Real::Real(Real&& other) noexcept : Real() {
  std::swap(parts(), other.parts());
}

Real& Real::operator=(Real other) noexcept {
  std::swap(parts(), other.parts());
  return *this;
}

Real::~Real() {
  fmpq_clear(parts().anchor);
  if (arb_is_zero(parts().ball) == 0) arb_clear(parts().ball);
}

Real::Parts& Real::parts() {
  return *std::launder(reinterpret_cast<Parts*>(storage_.data()));
}

const Real::Parts& Real::parts() const {
  return *std::launder(reinterpret_cast<const Parts*>(storage_.data()));
}

void Real::assign(std::int64_t numerator, std::int64_t denominator) {
  fmpq_set_si(parts().anchor, numerator, static_cast<std::uint64_t>(denominator));
}

Real Real::fraction(std::int64_t numerator, std::int64_t denominator) {
  Real x;
  x.assign(numerator, denominator);
  return x;
}

Real Real::decimal(std::string_view text) {
  const auto whole = [](const std::string& digits) {
    Real x;
    const char* first = digits.c_str() + (digits.starts_with('+') ? 1 : 0);
    return fmpz_set_str(fmpq_numref(x.parts().anchor), first, 10) == 0 ? x : not_a_number();
  };
  const std::size_t mark = text.find_first_of("eE");
  std::string digits(text.substr(0, mark));
  Real exponent = mark == std::string_view::npos ? 0 : whole(std::string(text.substr(mark + 1)));
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent = exponent - (digits.size() - point);
  }
  // Whatever a double can hold stays a fraction, at any working precision.
  const Precision roomy(std::max(working_bits, 4 * Precision::least));
  const double beyond_a_double = static_cast<double>(digits.size()) - 17;
  return (whole(digits) * real::pow(10, exponent))
      .with_depth(std::max(0.0, std::log2(10) * beyond_a_double));
}

Real Real::decimal(double value) {
  if (std::isnan(value)) return not_a_number();
  if (std::isinf(value)) return real::infinite(value > 0);
  if (std::abs(value) < 0x1p53 && value == std::trunc(value))
    return static_cast<std::int64_t>(value);
  std::array<char, 32> text{};
  std::to_chars(text.data(), &text.back(), value, std::chars_format::scientific);
  return decimal(text.data()).with_depth(0);
}

Real Real::binary(double value) {
  if (!std::isfinite(value)) return decimal(value);
  Real x;
  arf_set_d(arb_midref(x.parts().ball), value);
  arf_get_fmpq(x.parts().anchor, arb_midref(x.parts().ball));
  arb_zero(x.parts().ball);
  return x;
}

Real Real::around(double value, double radius) {
  Real x = decimal(value);
  if (!x.is_finite()) return x;
  mag_set_d(arb_radref(x.parts().ball), radius);
  real::tidy(x, 0);
  return x;
}

Real Real::between(const Real& a, const Real& b) {
  if (!a.is_finite() || !b.is_finite()) return unknown();
  Real x = a.rounded();
  arb_union(x.parts().ball, x.parts().ball, b.rounded().parts().ball, working_bits);
  return x;
}

Real Real::pi() {
  Real x;
  arb_const_pi(x.parts().ball, working_bits);
  return x;
}

Real Real::not_a_number() {
  return of_kind(Kind::no_number);
}

Real Real::unknown() {
  return of_kind(Kind::unknown);
}

bool Real::is_exact() const {
  return is_finite() && arb_is_zero(parts().ball) != 0;
}

bool Real::is_zero() const {
  return is_exact() && fmpq_is_zero(parts().anchor) != 0;
}

bool Real::is_finite() const {
  return parts().kind == Kind::finite;
}

bool Real::is_infinite() const {
  return parts().kind == Kind::plus_infinity || parts().kind == Kind::minus_infinity;
}

bool Real::is_undefined() const {
  return parts().kind == Kind::no_number;
}

bool Real::has_bits(long bits) const {
  if (!is_finite()) return parts().kind != Kind::unknown;
  if (fmpq_is_zero(parts().anchor) != 0) return arb_rel_accuracy_bits(parts().ball) >= bits;
  return log2_size() - log2_radius_of(parts().ball) >= static_cast<double>(bits);
}

double Real::value() const {
  if (real::may_be_no_number(*this)) return undefined;
  if (is_infinite()) return sign_of(*this).above ? infinity : -infinity;
  return sign_of(*this).at ? 0 : arf_get_d(arb_midref(rounded().parts().ball), ARF_RND_NEAR);
}

Interval Real::interval() const {
  if (real::may_be_no_number(*this)) return {};
  if (is_infinite()) return Interval::point(value());
  const Real whole = rounded();
  Real scratch;
  arf_ptr end = arb_midref(scratch.parts().ball);
  arb_get_lbound_arf(end, whole.parts().ball, working_bits);
  const double lo = arf_get_d(end, ARF_RND_FLOOR);
  arb_get_ubound_arf(end, whole.parts().ball, working_bits);
  return {lo, arf_get_d(end, ARF_RND_CEIL)};
}

double Real::log2_size() const {
  if (!is_finite()) return infinity;
  return fmpq_is_zero(parts().anchor) != 0 ? log2_size_of(parts().ball)
                                           : log2_size_of(parts().anchor);
}

std::string Real::text(int digits) const {
  if (!is_finite()) return std::to_string(value());
  return owned(arb_get_str(rounded().parts().ball, digits, ARB_STR_NO_RADIUS));
}

std::string Real::exact_text() const {
  return owned(fmpq_get_str(nullptr, 10, parts().anchor));
}

double Real::depth() const {
  return parts().depth;
}

Real Real::with_depth(double depth) const {
  Real x = *this;
  x.parts().depth = depth;
  return x;
}

Real Real::rounded() const {
  Real x = *this;
  if (fmpq_is_zero(parts().anchor) == 0) fold_anchor_in(x.parts());
  return x;
}

Real operator-(const Real& x) {
  if (x.is_infinite()) return real::infinite(sign_of(x).below);
  Real negated = x;
  fmpq_neg(negated.parts().anchor, x.parts().anchor);
  arb_neg(negated.parts().ball, x.parts().ball);
  return negated;
}

Real operator+(const Real& a, const Real& b) {
  return sum(a, b, false);
}

Real operator-(const Real& a, const Real& b) {
  return sum(a, b, true);
}

Real operator*(const Real& a, const Real& b) {
  if (real::may_be_no_number(a) || real::may_be_no_number(b)) return real::no_number(a, b);
  if (a.is_infinite() || b.is_infinite()) {
    if (a.is_zero() || b.is_zero()) return Real::not_a_number();
    if (sign_of(a).at || sign_of(b).at) return Real::unknown();
    return real::infinite(sign_of(a).above == sign_of(b).above);
  }
  Real product;
  auto& [anchor, ball, depth, kind] = product.parts();
  if (fmpq_is_zero(a.parts().anchor) == 0 && fmpq_is_zero(b.parts().anchor) == 0)
    fmpq_mul(anchor, a.parts().anchor, b.parts().anchor);
  if (!a.is_exact() && !b.is_exact()) arb_mul(ball, a.parts().ball, b.parts().ball, working_bits);
  add_product(ball, a.parts().ball, b.parts().anchor);
  add_product(ball, b.parts().ball, a.parts().anchor);
  real::tidy(product, std::max(a.depth(), b.depth()));
  return product;
}

Real operator/(const Real& a, const Real& b) {
  return a * inverse(b);
}

RealOrder order(const Real& a, const Real& b) {
  if (a.is_undefined() || b.is_undefined()) return {{false, false, false}, false};
  if (real::may_be_no_number(a) || real::may_be_no_number(b)) return {{true, true, true}, false};
  if (a.is_exact() && b.is_exact()) {
    const int sign = fmpq_cmp(a.parts().anchor, b.parts().anchor);
    return {{sign<0, sign == 0, sign> 0}};
  }
  if (a.is_infinite() && a.parts().kind == b.parts().kind) return {{false, true, false}};
  return {sign_of(a - b)};
}

}  // namespace genbound
