#pragma once

#include "check/verdict/verify.hpp"
#include "commands/run.hpp"

/// What `verify` prints, stores and returns.
namespace genbound::commands {

std::string verdict_table(const Verification& run, const Settings& settings);
Json body_of(Verification& verification, const Settings& settings, const Arguments& arguments);
/// Trials that are not finite are an error, unless the claim is decided without them.
ExitCode exit_code(const Verification& verification, const Run& run);

}  // namespace genbound::commands
