// XXᵀ = λ_tail·BBᵀ + spike·χ²_n·e₁e₁ᵀ in law, with B lower bidiagonal: χ_(d−1)..χ_(d−n) on the
// diagonal and χ_(n−1)..χ_1 under it. Its eigenvalues come from the shifted QR algorithm, which is
// written out here because a library's works on one matrix and builds whole eigenvectors.

#include <algorithm>
#include <stdexcept>

#include "base/bulk_draws.hpp"
#include "sim/linear/problem.hpp"

namespace genbound::linear {
namespace {

constexpr double tiny = 1e-150;  // turns a rotation of (0, 0) into the identity

/// Clears the off-diagonal entry above row k where it is negligible.
[[gnu::always_inline]] inline void deflate(const Lanes* a, Lanes* b, std::size_t k) {
  each_lane([&](std::size_t l) {
    const double beside = b[k - 1][l];
    const double limit = 0x1p-53 * (std::abs(a[k - 1][l]) + std::abs(a[k][l]));
    b[k - 1][l] = std::abs(beside) <= limit ? 0 : beside;
  });
}

/// Whether row m stands alone in every lane.
[[gnu::always_inline]] inline bool has_converged(const Lanes* a, Lanes* b, std::size_t m) {
  deflate(a, b, m);
  return quick_sum_of(group_size, [&](std::size_t l) { return std::abs(b[m - 1][l]); }) == 0;
}

/// Wilkinson's shift for row m. A lane that has that eigenvalue already works on one of the next,
/// so that it does not idle until the slowest has.
[[gnu::always_inline]] inline Lanes shifts(const Lanes* a, Lanes* b, std::size_t m) {
  constexpr std::size_t most_ahead = 3;
  const std::size_t top = m > most_ahead ? m - most_ahead : 1;
  for (std::size_t k = top; k < m; ++k) deflate(a, b, k);
  Lanes shift;
  for (std::size_t l = 0; l < group_size; l += 4) {
    Four upper = *four_at(&a[top - 1][l]);
    Four beside = *four_at(&b[top - 1][l]);
    Four lower = *four_at(&a[top][l]);
    for (std::size_t k = top + 1; k <= m; ++k) {
      const auto is_open = FourBits(*four_at(&b[k - 1][l]) != 0);
      select_lanes(is_open, *four_at(&a[k - 1][l]), upper, upper);
      select_lanes(is_open, *four_at(&b[k - 1][l]), beside, beside);
      select_lanes(is_open, *four_at(&a[k][l]), lower, lower);
    }
    each(4, [&](std::size_t i) {
      const double half = (upper[i] - lower[i]) / 2;
      const double square = beside[i] * beside[i];
      shift[l + i] =
          lower[i] - square / (half + std::copysign(std::sqrt(half * half + square) + tiny, half));
    });
  }
  return shift;
}

/// One shifted QR step on rows 0..m of the matrices with diagonal a and off-diagonal b. The
/// rotations are also applied to the row z.
[[gnu::always_inline]] inline void qr_step(Lanes* a, Lanes* b, Lanes* z, std::size_t m) {
  const Lanes shift = shifts(a, b, m);
  Lanes pivot;
  Lanes cosine;
  Lanes sine;
  Lanes unused;
  each_lane([&](std::size_t l) {
    pivot[l] = a[0][l] - shift[l] + tiny;
    cosine[l] = 1;
    sine[l] = 0;
  });
  for (std::size_t k = 0; k < m; ++k) {
    Lanes& finished = k > 0 ? b[k - 1] : unused;
    each_lane([&](std::size_t l) {
      const double p = pivot[l];
      const double e = b[k][l];
      // The next rotation waits for this root and this division, so neither waits for the other.
      const double square = p * p + e * e;
      const double r = std::sqrt(square);
      const double inverse = r * (1 / square);
      const double next = (p * (a[k + 1][l] - shift[l]) - cosine[l] * (e * e)) * inverse + tiny;
      const double c = p * inverse;
      const double s = e * inverse;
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

/// χ² variables for a group of trials. As `Draws::chi_squared`, but Marsaglia and Tsang's quick
/// test, which most candidates pass, is made in all lanes at once.
class ChiSquares {
 public:
  explicit ChiSquares(Draws& draws) : draws_(draws), bulk_(draws) {}

  Lanes draw(double degrees) {
    Lanes values;
    if (degrees < 2) {
      for (double& value : values) value = draws_.chi_squared(degrees);
      return values;
    }
    if (used_ == normals_.size()) {
      bulk_.normals(normals_);
      bulk_.words(words_);
      used_ = 0;
    }
    const double d = degrees / 2 - 1.0 / 3;
    const double c = 1 / std::sqrt(9 * d);
    const auto x = [normals = &normals_[used_]](std::size_t l) -> double { return normals[l]; };
    const auto u = [words = &words_[used_]](std::size_t l) {
      return (static_cast<std::int32_t>(words[l]) + 0.5) * 0x1p-32 + 0.5;
    };
    const auto v = [&](std::size_t l) { return (1 + c * x(l)) * (1 + c * x(l)) * (1 + c * x(l)); };
    used_ += group_size;
    std::uint64_t doubtful = 0;
    vectorised([&] {
      for (std::size_t l = 0; l < group_size; ++l) {
        values[l] = 2 * d * v(l);
        // Passing this implies that |x| < 2.35, and so that v > 0.
        doubtful |= std::uint64_t{u(l) >= 1 - 0.0331 * (x(l) * x(l)) * (x(l) * x(l))} << l;
      }
    });
    for (; doubtful != 0; doubtful &= doubtful - 1) {
      const auto l = static_cast<std::size_t>(std::countr_zero(doubtful));
      const bool accepted =
          v(l) > 0 && std::log(u(l)) < x(l) * x(l) / 2 + d * (1 - v(l) + std::log(v(l)));
      if (!accepted) values[l] = draws_.chi_squared(degrees);
    }
    return values;
  }

 private:
  Draws& draws_;
  BulkDraws bulk_;
  std::array<float, 8 * group_size> normals_;
  std::array<std::uint32_t, 8 * group_size> words_;
  std::size_t used_ = normals_.size();
};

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
  ChiSquares chi_squares(draws);
  Lanes above = chi_squares.draw(n);
  for (std::size_t l = 0; l < group_size; ++l) {
    const double spike = p_.leading[0] * above[l];
    first_components_[0][l] = std::sqrt(spike);
    above[l] = spike / scale_;
  }
  for (std::size_t i = 0; i < p_.n; ++i) {
    const Lanes on = chi_squares.draw(d - 1 - static_cast<double>(i));
    const Lanes under = chi_squares.draw(n - 1 - static_cast<double>(i));
    each_lane([&, &diagonal = diagonal_[i], &beside = beside_[i], unit = 1 / d](std::size_t l) {
      diagonal[l] = unit * on[l] + above[l];
      beside[l] = unit * std::sqrt(on[l] * under[l]);
      above[l] = unit * under[l];
    });
  }
  bool converged = true;
  vectorised([&] {
    constexpr int most_steps = 100;
    for (std::size_t m = p_.n - 1; m > 0 && converged; --m) {
      for (int step = 0; converged && !has_converged(diagonal_.data(), beside_.data(), m); ++step) {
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
