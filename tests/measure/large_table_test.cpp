// Wide tables and many categories take short cuts, which must agree with the plain way.

#include <fmt/format.h>

#include "base/random.hpp"
#include "measure/table/table_ref.hpp"
#include "sim/table/population.hpp"
#include "sim/table/sparse_features.hpp"
#include "tests/sim/support.hpp"

namespace genbound::test::large {
namespace {

/// Two columns of about 135 categories, and a number.
Dataset many_categories(bool allow_sparse, int rows = 500) {
  Draws draws({41, 0}, 0);
  std::string text = "a,x,b,y\n";
  for (int row = 0; row < rows; ++row) {
    const double x = draws.normal();
    text += fmt::format("a{},{},b{},{}\n", row % 140, 1000 + x, row % 131,
                        x + row % 2 + draws.normal() > 0.5 ? 1 : 0);
  }
  Dataset data = prepare_dataset(
      Table(text, "t"), {.target = "y", .features = {"a", "x", "b"}, .allow_sparse = allow_sparse});
  REQUIRE(is_sparse(data) == allow_sparse);
  return data;
}

Eigen::VectorXd vector_of(const std::vector<double>& values) {
  return Eigen::VectorXd::Map(values.data(), std::ssize(values));
}

/// The rows' inner products, which no turn of the axes changes.
Eigen::MatrixXd inner_products(const Regression& law) {
  Eigen::MatrixXd x(law.d, law.rows);
  std::vector<double> room;
  for (Eigen::Index row = 0; row < x.cols(); ++row)
    x.col(row) = Eigen::VectorXd::Map(law.row(static_cast<std::size_t>(row), room), x.rows());
  return x.transpose() * x;
}

}  // namespace

TEST_CASE("A wide table gives the law of its rows, on no more axes than rows", "[measure]") {
  Draws draws({42, 0}, 0);
  Eigen::MatrixXd x = Eigen::MatrixXd::NullaryExpr(6, 40, [&] { return draws.normal(); });
  x.row(5) = x.row(4);
  Dataset data{.target = {3, 1, 4, 1, 5, 9}, .rows = 6};
  for (const auto& column : x.colwise())
    data.features.push_back({"x", {column.begin(), column.end()}});
  x = (x.rowwise() - x.colwise().mean()).colwise().normalized().eval();
  x *= 2 / x.rowwise().norm().maxCoeff();

  const Population table(data);
  CHECK((table.narrow_regression(2).d == 6 && table.regression(2).d == 40));
  CHECK(regression_parameters(table).number("d") == 40);
  for (const Regression* law : {&table.narrow_regression(2), &table.regression(2)}) {
    CHECK(inner_products(*law).isApprox(x * x.transpose(), 1e-10));
    CHECK(vector_of(law->variances).sum() == Approx(x.squaredNorm() / 6).epsilon(1e-10));
    // Only the two equal rows cannot be fitted.
    CHECK(vector_of(law->residuals).isApprox(vector_of({0, 0, 0, 0, -2, 2}), 1e-10));
  }
}

TEST_CASE("Sparse indicators give the laws that dense ones do", "[measure][long]") {
  const int rows = GENERATE(200, 400);
  const Population dense(many_categories(false, rows));
  const Population sparse(many_categories(true, rows));
  const Regression& plain = dense.regression(3);
  for (const Regression* law : {&sparse.regression(3), &sparse.cheapest_regression(3)}) {
    CHECK(inner_products(*law).isApprox(inner_products(plain), 1e-9));
    CHECK((vector_of(law->residuals) - vector_of(plain.residuals)).norm() < 1e-8);
    CHECK(vector_of(law->optimum).norm() == Approx(vector_of(plain.optimum).norm()).epsilon(1e-8));
  }
  CHECK(vector_of(sparse.regression(3).variances).isApprox(vector_of(plain.variances), 1e-9));

  // The same rows are drawn, so the runs are the same. But the noise names the random stream, and
  // that of a table which is fitted exactly is only rounding.
  if (plain.d > plain.rows) return;
  for (const auto& [simulator, settings, quantity] :
       {std::tuple{"sgd", "n=8 steps=20 eta=0.5", "excess"},
        std::tuple{"sgd", "n=8 steps=20 eta=0.5 loss=huber", "excess"},
        std::tuple{"online", "learner=threshold n=6 batch=3", "risk_old"}}) {
    CAPTURE(settings);
    CHECK(simulate(simulator, parameters(settings), 32, &sparse).at(quantity).mean ==
          Approx(simulate(simulator, parameters(settings), 32, &dense).at(quantity).mean)
              .epsilon(1e-7));
  }
}

TEST_CASE("Sparse indicators give the REF that dense ones do", "[measure][long]") {
  const TableOptions options{.models = {Model::named("logistic"), Model::named("mlp:4")},
                             .epochs = {5},
                             .noise_repeats = 1,
                             .holdout = 0.3};
  const TableRef dense = ref_from_table(many_categories(false), options);
  const TableRef sparse = ref_from_table(many_categories(true), options);
  for (std::size_t c = 0; c < 2; ++c) {
    CHECK(sparse.candidates[c].recipe.rate == dense.candidates[c].recipe.rate);
    CHECK(sparse.candidates[c].ref.ref == Approx(dense.candidates[c].ref.ref).epsilon(1e-7));
    CHECK(sparse.candidates[c].test_loss == Approx(dense.candidates[c].test_loss).epsilon(1e-7));
  }
}

}  // namespace genbound::test::large
