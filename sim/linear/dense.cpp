// The linear simulator's dense forms, on Eigen.

#include "sim/linear/problem.hpp"
#include "theory/eigenvalues.hpp"

namespace genbound::linear {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

Index index(std::size_t size) {
  return static_cast<Index>(size);
}

MatrixXd gaussian(std::size_t rows, std::size_t columns, Draws& draws) {
  Eigen::MatrixXf values(index(rows), index(columns));
  draws.normals({values.data(), rows * columns});
  return values.cast<double>();
}

VectorXd padded(const std::vector<double>& leading, std::size_t size, double rest) {
  VectorXd all = VectorXd::Constant(index(size), rest);
  all.head(index(leading.size())) = VectorXd::Map(leading.data(), index(leading.size()));
  return all;
}

/// Fills the spectrum of `gram` = XXᵀ, and returns the eigenvectors.
MatrixXd decompose(const MatrixXd& gram, const MatrixXd& leading_columns, const VectorXd& noise,
                   Spectrum& spectrum) {
  const Index n = gram.rows();
  const auto [mu, u] = eigensystem(gram / static_cast<double>(n));
  // A row that was drawn twice makes XXᵀ singular.
  VectorXd::Map(spectrum.mu.data(), n) = (mu.array() > 1e-14 * mu[n - 1]).select(mu, 0);
  MatrixXd::Map(spectrum.columns.data(), n, leading_columns.cols()) =
      u.transpose() * leading_columns;
  VectorXd::Map(spectrum.noise.data(), n) = u.transpose() * noise;
  return u;
}

struct Sample {
  MatrixXd x;
  VectorXd noise;
};

Sample draw_sample(const Problem& p, const VectorXd& variances, Draws& draws) {
  if (!p.table) {
    MatrixXd x = gaussian(p.n, p.d, draws) * variances.cwiseSqrt().asDiagonal();
    return {std::move(x), p.noise * gaussian(p.n, 1, draws)};
  }
  std::vector<std::uint32_t> drawn(p.n);
  draws.indices(drawn, static_cast<std::uint32_t>(2 * p.table->rows));  // a row and a sign
  Sample sample{MatrixXd(p.n, p.d), VectorXd(p.n)};
  for (std::size_t i = 0; i < p.n; ++i) {
    const std::size_t row = drawn[i] / 2;
    sample.x.row(index(i)) = Eigen::RowVectorXd::Map(&p.table->x[row * p.d], index(p.d));
    sample.noise[index(i)] = (drawn[i] % 2 == 0 ? 1 : -1) * p.table->residuals[row];
  }
  return sample;
}

/// The coefficients c of θ_t = Xᵀc, by making the t updates.
VectorXd descend(const Problem& p, const MatrixXd& gram, const VectorXd& labels) {
  VectorXd c = VectorXd::Zero(labels.size());
  VectorXd residuals = labels;
  for (std::size_t step = 0; step < p.steps; ++step) {
    residuals.head(labels.size()) = labels;
    residuals.head(labels.size()).noalias() -= gram * c;
    c += p.eta / static_cast<double>(p.n) * residuals;
  }
  return c;
}

}  // namespace

void draw_bartlett(const Problem& p, Draws& draws, Spectrum& spectrum) {
  MatrixXd factor = gaussian(p.n, p.n, draws).triangularView<Eigen::StrictlyLower>();
  for (std::size_t i = 0; i < p.n; ++i) {
    factor(index(i), index(i)) = std::sqrt(draws.chi_squared(static_cast<double>(p.d - p.k() - i)));
  }
  const MatrixXd leading =
      gaussian(p.n, p.k(), draws) * padded(p.leading, p.k(), 0).cwiseSqrt().asDiagonal();
  decompose(p.lambda_tail * factor * factor.transpose() + leading * leading.transpose(), leading,
            p.noise * gaussian(p.n, 1, draws), spectrum);
}

Outcome run_explicit(const Problem& p, bool iterate, Draws& draws, SpectralFilter& filter) {
  const VectorXd variances = padded(p.leading, p.d, p.lambda_tail);
  const Sample sample = draw_sample(p, variances, draws);
  const MatrixXd& x = sample.x;
  const MatrixXd gram = x * x.transpose();
  Spectrum spectrum(p);
  const MatrixXd u = decompose(gram, x.leftCols(index(p.k())), sample.noise, spectrum);
  if (p.table) {
    const MatrixXd covariance = u.transpose() * sample.noise.cwiseAbs2().asDiagonal() * u;
    spectrum.noise_covariance.assign(covariance.data(), covariance.data() + covariance.size());
  }
  Outcome o = filter.score(spectrum);
  if (!iterate) return o;

  const VectorXd optimum = padded(p.optimum, p.d, 0);
  const VectorXd signal = x * optimum;
  const auto train = [&](const VectorXd& y) -> VectorXd {
    return x.transpose() * descend(p, gram, y);
  };
  const auto risk = [&](const VectorXd& error) { return variances.dot(error.cwiseAbs2()); };
  const VectorXd on_noise = train(sample.noise);
  o.gd_excess = risk(train(signal + sample.noise) - optimum);
  o.gd_excess_sig = risk(train(signal) - optimum);
  o.gd_excess_noi = risk(on_noise);
  o.gd_train_noi = (x * on_noise - sample.noise).squaredNorm() / static_cast<double>(p.n);
  const VectorXd filtered =
      VectorXd::Map(filter.weights().data(), index(p.n)).cwiseProduct(u.transpose() * sample.noise);
  const double miss = (x.transpose() * (u * filtered) - on_noise).norm();
  // θ can be 0, as when a row is drawn twice with opposite signs; one step's reach is never.
  const double reach = p.eta / static_cast<double>(p.n) * x.norm() * sample.noise.norm();
  o.gd_error = miss == 0 ? 0 : miss / std::max(on_noise.norm(), reach);
  return o;
}

}  // namespace genbound::linear
