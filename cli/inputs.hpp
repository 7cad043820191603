#pragma once

#include "check/claims/claim.hpp"
#include "cli/run.hpp"
#include "sim/table/population.hpp"

/// The input files that several commands take.
namespace genbound::cli {

Option claims_option();
/// The claims of --claims, or the built-in ones.
std::vector<Claim> load_claims(const Arguments& arguments, Run* run = nullptr);

Option decimal_option();
DecimalMark decimal_mark(const Arguments& arguments);
Option case_option();
LetterCase letter_case(const Arguments& arguments);
/// The table that this option names. Its notes go to standard error.
Table load_table(const std::string& option, const Arguments& arguments, Run& run);

/// Names from a repeated option. Commas separate them, unless a column has that whole name.
std::vector<std::string> column_names(const std::vector<std::string>& values, const Table& table);

/// --target, --features, --ignore and --match-case.
std::vector<Option> column_options();
/// What was left out of the table goes to standard error and into the result.
Dataset load_dataset(const std::string& option, const Arguments& arguments, Run& run);

std::vector<Option> data_options();
/// The table of --data, if given.
std::optional<Population> load_population(const Arguments& arguments, Run& run);

Option alpha_option();
double alpha_of(const Arguments& arguments);

}  // namespace genbound::cli
