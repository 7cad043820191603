#include "tests/sim/support.hpp"

namespace genbound::test {

Means simulate(const std::string& simulator, const Parameters& given, std::uint64_t trials,
               const Population* table) {
  const auto found = find_simulator(simulator);
  const Parameters all = found->complete(given, table);
  Means means;
  for (const Mean& mean : summarise(*found->create(all, table), found->stream(all, 1), trials))
    means[mean.name] = mean;
  return means;
}

void check_agrees(const Mean& measured, double expected, double expected_error) {
  CAPTURE(measured.name, measured.mean, measured.standard_error, expected, expected_error);
  CHECK(std::abs(measured.mean - expected) <=
        5 * std::hypot(measured.standard_error, expected_error) + 1e-8);
}

void check_all_agree(const Means& measured, const Means& expected) {
  for (const auto& [name, mean] : measured) {
    const Mean& other = expected.at(name);
    if (std::isfinite(mean.mean)) {
      check_agrees(mean, other.mean, other.standard_error);
    } else {
      CAPTURE(name, mean.mean, other.mean);
      CHECK(mean.mean == other.mean);
    }
  }
}

Population population(const std::string& csv, const std::string& target) {
  return Population(prepare_dataset(Table(csv, "t.csv"), {target}));
}

}  // namespace genbound::test
