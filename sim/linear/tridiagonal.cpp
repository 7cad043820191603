// XXᵀ = λ_tail·BBᵀ + spike·χ²_n·e₁e₁ᵀ in law, with B lower bidiagonal: χ_(d−1)..χ_(d−n) on the
// diagonal and χ_(n−1)..χ_1 under it. Its eigenvalues come from the shifted QR algorithm, which is
// written out here because a library's works on one matrix and builds whole eigenvectors.

#include <algorithm>
#include <stdexcept>

#include "sim/linear/problem.hpp"

namespace genbound::linear {
namespace {

/// Whether the last off-diagonal entry of rows 0..m has vanished in every lane.
bool deflated(const Lanes* a, Lanes* b, std::size_t m) {
  return sum_of(group_size, [&](std::size_t l) {
           const bool small =
               std::abs(b[m - 1][l]) <= 0x1p-53 * (std::abs(a[m - 1][l]) + std::abs(a[m][l]));
           b[m - 1][l] = small ? 0 : b[m - 1][l];
           return std::abs(b[m - 1][l]);
         }) == 0;
}

/// One QR step with Wilkinson's shift on rows 0..m of the matrices with diagonal a and off-diagonal
/// b. The rotations are also applied to the row z.
void qr_step(Lanes* a, Lanes* b, Lanes* z, std::size_t m) {
  constexpr double tiny = 1e-150;  // turns a rotation of (0, 0) into the identity
  Lanes shift;
  Lanes pivot;
  Lanes cosine;
  Lanes sine;
  Lanes unused;
  each_lane([&](std::size_t l) {
    const double half = (a[m - 1][l] - a[m][l]) / 2;
    const double square = b[m - 1][l] * b[m - 1][l];
    shift[l] =
        a[m][l] - square / (half + std::copysign(std::sqrt(half * half + square) + tiny, half));
    pivot[l] = a[0][l] - shift[l];
    cosine[l] = 1;
    sine[l] = 0;
  });
  for (std::size_t k = 0; k < m; ++k) {
    Lanes& finished = k > 0 ? b[k - 1] : unused;
    each_lane([&](std::size_t l) {
      const double p = pivot[l] + tiny;
      const double e = b[k][l];
      const double r = std::sqrt(p * p + e * e);
      const double inverse = 1 / r;
      const double c = p * inverse;
      const double s = e * inverse;
      const double next = c * (a[k + 1][l] - shift[l]) - s * cosine[l] * e;
      finished[l] = sine[l] * r;
      a[k][l] = cosine[l] * p + (a[k + 1][l] - c * next);
      const double upper = z[k][l];
      const double lower = z[k + 1][l];
      z[k][l] = c * upper + s * lower;
      z[k + 1][l] = c * lower - s * upper;
      pivot[l] = next;
      cosine[l] = c;
      sine[l] = s;
    });
  }
  each_lane([&](std::size_t l) {
    b[m - 1][l] = sine[l] * pivot[l];
    a[m][l] = cosine[l] * pivot[l] + shift[l];
  });
}

}  // namespace

TridiagonalSampler::TridiagonalSampler(const Problem& problem)
    : p_(problem),
      scale_(p_.lambda_tail * static_cast<double>(p_.d)),
      diagonal_(p_.n),
      beside_(p_.n),
      first_components_(p_.n) {}

void TridiagonalSampler::draw_group(Draws& draws) {
  const auto n = static_cast<double>(p_.n);
  const auto d = static_cast<double>(p_.d);
  std::fill(first_components_.begin(), first_components_.end(), Lanes{});
  for (std::size_t l = 0; l < group_size; ++l) {
    const double spike = p_.leading[0] * draws.chi_squared(n);
    first_components_[0][l] = std::sqrt(spike);
    double above = spike / scale_;
    for (std::size_t i = 0; i < p_.n; ++i) {
      const double on = draws.chi_squared(d - 1 - static_cast<double>(i)) / d;
      const double under = draws.chi_squared(n - 1 - static_cast<double>(i)) / d;
      diagonal_[i][l] = on + above;
      beside_[i][l] = std::sqrt(on * under);
      above = under;
    }
  }
  bool converged = true;
  vectorised([&] {
    constexpr int most_steps = 100;
    for (std::size_t m = p_.n - 1; m > 0 && converged; --m) {
      for (int step = 0; converged && !deflated(diagonal_.data(), beside_.data(), m); ++step) {
        qr_step(diagonal_.data(), beside_.data(), first_components_.data(), m);
        converged = step < most_steps;
      }
    }
  });
  if (!converged) throw std::runtime_error("the tridiagonal eigenvalue iteration did not converge");
}

void TridiagonalSampler::extract(std::size_t lane, Draws& draws, Spectrum& spectrum) const {
  const double unit = scale_ / static_cast<double>(p_.n);
  for (std::size_t i = 0; i < p_.n; ++i) {
    spectrum.mu[i] = std::max(0.0, unit * diagonal_[i][lane]);
    spectrum.columns[i] = first_components_[i][lane];
    spectrum.noise[i] = p_.noise * draws.normal();  // Gaussian noise looks the same in any basis
  }
}

}  // namespace genbound::linear
