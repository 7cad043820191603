#include "base/random.hpp"

#include <Random123/threefry.h>

#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/normal.hpp>

#include "base/bulk_draws.hpp"
#include "base/elementary.hpp"
#include "tests/catch.hpp"

using namespace genbound;

namespace {

/// Pearson's test that `next()` is uniform on [0, 1), at a false-alarm rate of 1e-6.
template <class Next>
bool looks_uniform(Next next) {
  constexpr int bins = 50;
  constexpr int expected = 4000;
  std::array<double, bins> counts{};
  for (int i = 0; i < bins * expected; ++i)
    ++counts.at(std::min(bins - 1, static_cast<int>(next() * bins)));
  double statistic = 0;
  for (const double count : counts) statistic += std::pow(count - expected, 2) / expected;
  return statistic < quantile(complement(boost::math::chi_squared(bins - 1), 1e-6));
}

}  // namespace

TEST_CASE("The vectorised words are Random123's", "[base]") {
  std::array<std::uint32_t, 100> words{};
  Draws({0x100000002, 0x300000004}, 5).words(words);
  const auto expected = [](std::uint32_t counter) {
    return threefry4x32_R(13, {{counter, 0, 5, 0}}, {{2, 1, 4, 3}});
  };
  for (std::uint32_t i = 0; i < words.size(); ++i) {
    CHECK(words[i] == expected(i / 64 * 16 + i % 16).v[i % 64 / 16]);
  }
}

TEST_CASE("Bulk words are xoshiro128++, started from a block of the trial's", "[base]") {
  std::array<std::uint32_t, 64> state{};
  Draws({7, 8}, 9).words(state);
  const auto next = [&state](std::size_t lane) {
    const auto s = [&](std::size_t w) -> std::uint32_t& { return state[16 * w + lane]; };
    const std::uint32_t word = std::rotl(s(0) + s(3), 7) + s(0);
    const std::uint32_t shifted = s(1) << 9U;
    s(2) ^= s(0);
    s(3) ^= s(1);
    s(1) ^= s(2);
    s(0) ^= s(3);
    s(2) ^= shifted;
    s(3) = std::rotl(s(3), 11);
    return word;
  };
  Draws draws({7, 8}, 9);
  BulkDraws bulk(draws);
  for (const std::size_t count : {37, 0, 16, 5}) {
    std::vector<std::uint32_t> words(count);
    std::vector<std::uint32_t> expected((count + 15) / 16 * 16);
    bulk.words(words);
    for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = next(i % 16);
    expected.resize(count);
    CHECK(words == expected);
  }
  std::array<float, 3> normals{};
  CHECK(looks_uniform([&] {
    bulk.normals(normals);
    return cdf(boost::math::normal(), (normals[0] + normals[1] + normals[2]) / std::sqrt(3.0));
  }));
  for (const std::uint32_t bound : {50U, 3'000'000'000U}) {
    std::array<std::uint32_t, 3> indices{};
    CHECK(looks_uniform([&] {
      bulk.indices(indices, bound);
      return (indices[2] + 0.5) / bound;
    }));
  }
}

TEST_CASE("The samplers follow their laws", "[base]") {
  Draws draws({11, 0}, 0);
  const boost::math::normal gaussian;
  CHECK(looks_uniform([&] { return draws.uniform(); }));
  CHECK(looks_uniform([&] { return cdf(gaussian, draws.normal()); }));
  CHECK_FALSE(looks_uniform([&] { return cdf(gaussian, 1.03 * draws.normal()); }));
  for (const double degrees : {1.0, 2.0, 7.0, 1000.0}) {
    CHECK(looks_uniform(
        [&] { return cdf(boost::math::chi_squared(degrees), draws.chi_squared(degrees)); }));
  }
  for (const std::uint32_t bound : {50U, 4000U, 3'000'000'000U}) {
    CHECK(looks_uniform([&] {
      std::uint32_t index = 0;
      draws.indices({&index, 1}, bound);
      return (index + 0.5) / bound;
    }));
  }
  // The two values of a Box-Muller pair are independent.
  CHECK(looks_uniform([&] {
    std::array<float, 2> pair{};
    draws.normals(pair);
    return cdf(gaussian, (pair[0] + pair[1]) / std::sqrt(2.0));
  }));
}

TEST_CASE("The sine and logarithm match the standard library", "[base]") {
  double sine_error = 0;
  double log_error = 0;
  for (int i = -20000; i <= 20000; ++i) {
    sine_error =
        std::max(sine_error, std::abs(elementary::sine(i * 0.0051) - std::sin(i * 0.0051)));
    const float x = std::exp(static_cast<float>(i) * 0.001F);
    log_error = std::max<double>(
        log_error, std::abs(elementary::logarithm(x) - std::log(x)) / (1 + std::abs(std::log(x))));
  }
  CHECK(sine_error < 1.3e-13);
  CHECK(log_error < 3e-7);
}
