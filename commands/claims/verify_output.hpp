#pragma once

#include "check/verdict/verify.hpp"
#include "commands/run.hpp"

/// What `verify` prints, stores and returns.
namespace genbound::commands {

std::string verdict_table(const Verification& run, const Settings& settings);
/// An InputError if no claim had a cell.
Json body_of(const Verification& verification, const Settings& settings,
             const Arguments& arguments);
/// Warns of each cell in error. Trials that are not finite are an error, unless the claim is
/// decided without them.
ExitCode exit_code(const Verification& verification, const Run& run);

}  // namespace genbound::commands
