// Any bytes, read as an expression and as a claim file, must parse or be refused with a message.

#include "base/error.hpp"
#include "check/claims/claim_file.hpp"
#include "check/claims/grid.hpp"
#include "check/language/parser.hpp"

using namespace genbound;

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(data, data + size);
  try {
    const std::string printed = to_text(parse({text, "fuzz"}));
    if (to_text(parse({printed, "printed"})) != printed) __builtin_trap();
  } catch (const InputError&) {
    // Refusing is fine.
  }
  try {
    for (const Claim& claim : parse_claims(text, "fuzz.toml")) expand(claim, claim.grid, {});
  } catch (const InputError&) {
    // Likewise.
  }
  return 0;
}
