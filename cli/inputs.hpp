#pragma once

#include "check/claim.hpp"
#include "cli/run.hpp"
#include "sim/population.hpp"

/// The input files that several commands take.
namespace genbound::cli {

Option claims_option();
/// The claims of --claims, or the built-in ones.
std::vector<Claim> load_claims(const Arguments& arguments, Run* run = nullptr);

Table load_table(const std::string& option, const Arguments& arguments, Run& run);

std::vector<Option> data_options();
/// The table of --data, if given. What was left out of it goes to standard error and the result.
std::optional<Population> load_population(const Arguments& arguments, Run& run);

Option alpha_option();
double alpha_of(const Arguments& arguments);

}  // namespace genbound::cli
