#pragma once

#include "cli/command.hpp"

/// The two forms of `genbound ref`.
namespace genbound::cli {

std::vector<Option> table_options();
ExitCode ref_of_table(const Arguments& arguments);

std::vector<Option> log_options();
ExitCode ref_of_logs(const Arguments& arguments);

}  // namespace genbound::cli
