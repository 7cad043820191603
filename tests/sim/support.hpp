#pragma once

#include <map>

#include "sim/registry.hpp"
#include "sim/summary.hpp"
#include "sim/table/population.hpp"
#include "tests/support.hpp"

namespace genbound::test {

using Means = std::map<std::string, Mean>;
Means simulate(const std::string& simulator, const Parameters& given, std::uint64_t trials,
               const Population* table = nullptr);
/// Checks agreement within 5 combined standard errors, plus 1e-8.
void check_agrees(const Mean& measured, double expected, double expected_error = 0);

/// Checks that each mean agrees. An infinite one must be the same in both, and NaN never agrees.
void check_all_agree(const Means& measured, const Means& expected);

Population population(const std::string& csv, const std::string& target);

}  // namespace genbound::test
