#include "commands/claims/claim_source.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "check/claims/catalogue.hpp"
#include "check/claims/claim_file.hpp"
#include "io/files.hpp"

namespace genbound::commands {

Option ClaimSource::option() {
  return {"--claims", "FILE", "Use this file's claims instead of the built-in ones", &file};
}

std::vector<Claim> ClaimSource::load(const Texts& ids, const Lent& lent, Run* run) const {
  if (!file) {
    for (const std::string& id : ids) {
      if (id.ends_with(".toml")) fail("to use the claims of a file, write: --claims {}", id);
    }
    return builtin_claims();
  }
  const bool is_lent = lent.texts.contains(*file);
  const std::string text = is_lent ? lent.texts.at(*file) : read_text(*file, largest_claim_file);
  std::vector<Claim> claims = parse_claims(text, *file, lent.functions);
  if (run == nullptr) return claims;
  run->add_input(stable_hash(text));
  for (const Claim& claim : claims) {
    if (claim.model && !claim.model->parsed)
      run->add_input(stable_hash(claim.model->text) ^ claim.model->fingerprint);
  }
  return claims;
}

Option ids_option(Texts& ids) {
  return {"ID", "PREFIX", "Claims, or families such as sgd (default: all)", &ids};
}

Option alpha_option(double& alpha) {
  return {"--alpha", "A",
          "The chance that any finite-sample verdict of the run is wrong (default 0.01)", &alpha,
          Domain{.range = {1e-30, 1}, .open_above = true}};
}

}  // namespace genbound::commands
