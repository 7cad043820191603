#include "tests/check/support.hpp"

#include <fmt/format.h>

#include "check/claims/claim_file.hpp"

namespace genbound::test {

Claim claim(const std::string& simulator, const std::string& lines) {
  return parse_claims(
      fmt::format("[[claim]]\nid = 'mine'\nsimulator = '{}'\n{}\n", simulator, lines),
      "mine.toml")[0];
}

ClaimResult judge(const std::string& simulator, const std::string& lines,
                  const Settings& settings) {
  return verify({claim(simulator, lines)}, settings).claims[0];
}

}  // namespace genbound::test
