#include "check/claims/verdict.hpp"

#include <array>

#include "base/error.hpp"
#include "base/text.hpp"

namespace genbound {
namespace {

constexpr std::array<std::string_view, 4> verdict_names = {"holds", "violated", "inconclusive",
                                                           "assumptions-unmet"};

}  // namespace

std::string_view name_of(Verdict verdict) {
  return verdict_names.at(static_cast<std::size_t>(verdict));
}

Verdict verdict_named(std::string_view name) {
  for (std::size_t i = 0; i < verdict_names.size(); ++i) {
    if (verdict_names.at(i) == name) return static_cast<Verdict>(i);
  }
  fail("unknown verdict '{}'; {}", name,
       suggestion(name, {verdict_names.begin(), verdict_names.end()}));
}

}  // namespace genbound
