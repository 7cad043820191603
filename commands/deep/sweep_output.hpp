#pragma once

#include "io/json.hpp"

/// What `deep sweep` and `deep online` print for a person.
namespace genbound::commands {

std::string dry_run_text(const Json& counts, const std::string& device);
std::string experiment_text(const Json& result);

}  // namespace genbound::commands
