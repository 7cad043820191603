#pragma once

#include "io/json.hpp"

/// What the reports of `deep train` and `deep measure` share.
namespace genbound {

/// A field's name, and what it means.
using Glossary = std::vector<std::pair<std::string, std::string>>;

/// A row for each of these fields that the object has: its value and meaning, or why it has none.
std::string explained_table(const Json& object, const Glossary& fields);

/// Loss and accuracy, on the training and the test images.
std::string scores_table(const Json& result);

/// Empty if the result has no measures.
std::string measures_section(const Json& result);
std::string measures_csv(const Json& measures);

/// The settings, data and device, and then the command and the machine.
std::string about_network_run(const Json& result);

}  // namespace genbound
