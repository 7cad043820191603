// The verdicts of a claim file: check_bound FILE.toml

#include <genbound/check/claim_file.hpp>
#include <genbound/check/verify.hpp>
#include <genbound/io/files.hpp>
#include <iostream>

int main(int argc, char** argv) {
  try {
    const std::string path = argc > 1 ? argv[1] : "tail.toml";
    const auto claims = genbound::parse_claims(genbound::read_text(path), path);
    const genbound::Verification run = genbound::verify(claims, {});
    for (const genbound::ClaimResult& result : run.claims) {
      std::cout << result.claim.id << ' ' << name_of(result.verdict()) << '\n';
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
