#include "check/claims/catalogue.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/claims/claim_file.hpp"

namespace genbound {
namespace {

std::vector<Claim> parse_builtins() {
  const std::vector<std::pair<std::string, std::string_view>> files = {
#include "sgd.toml.inc"
      ,
#include "sgld.toml.inc"
      ,
#include "linear.toml.inc"
      ,
#include "tracking.toml.inc"
      ,
#include "online.toml.inc"
      ,
#include "classic.toml.inc"
      ,
#include "concentration.toml.inc"
      ,
#include "generalization.toml.inc"
      ,
#include "sequential.toml.inc"
      ,
#include "conformal.toml.inc"
      ,
#include "pitfall.toml.inc"
      ,
#include "control.toml.inc"
  };
  std::vector<Claim> claims;
  for (const auto& [name, text] : files) {
    for (Claim& claim : parse_claims(text, name)) claims.push_back(std::move(claim));
  }
  return claims;
}

/// The dot in a number such as 4.7 counts too: `linear.theorem-4` selects `linear.theorem-4.7`.
bool selects(const std::string& prefix, const std::string& id) {
  return id == prefix || id.starts_with(prefix.ends_with('.') ? prefix : prefix + '.');
}

}  // namespace

const std::vector<Claim>& builtin_claims() {
  static const std::vector<Claim> claims = parse_builtins();
  return claims;
}

std::vector<Claim> select_claims(const std::vector<Claim>& claims,
                                 const std::vector<std::string>& prefixes) {
  for (const std::string& prefix : prefixes) {
    std::vector<std::string> known;
    for (const Claim& claim : claims) {
      const std::string family = claim.id.substr(0, claim.id.find('.'));
      if (std::count(known.begin(), known.end(), family) == 0) known.push_back(family);
    }
    for (const Claim& claim : claims) known.push_back(claim.id);
    if (std::none_of(known.begin(), known.end(),
                     [&](const std::string& id) { return selects(prefix, id); })) {
      fail("no claim is called '{}'; {}", prefix, suggestion(prefix, known));
    }
  }
  std::vector<Claim> selected;
  std::copy_if(claims.begin(), claims.end(), std::back_inserter(selected), [&](const Claim& claim) {
    return prefixes.empty() ||
           std::any_of(prefixes.begin(), prefixes.end(),
                       [&](const std::string& prefix) { return selects(prefix, claim.id); });
  });
  return selected;
}

}  // namespace genbound
