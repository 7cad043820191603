#pragma once

#include <string>

/// What a user is told when a command cannot finish.
namespace genbound::cli {

/// A sentence on what is kept, and how to go on. A command updates it as it saves things.
void set_way_forward(std::string sentence);
const std::string& way_forward();

/// From now on Ctrl-C and `kill` print that sentence, before they end the process as usual.
void explain_interruptions();

}  // namespace genbound::cli
