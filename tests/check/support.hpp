#pragma once

#include "check/verdict/verify.hpp"
#include "tests/sim/support.hpp"

namespace genbound::test {

/// One claim, from the lines that follow its id and simulator.
Claim claim(const std::string& simulator, const std::string& lines);
ClaimResult judge(const std::string& simulator, const std::string& lines,
                  const Settings& settings = {});

}  // namespace genbound::test
