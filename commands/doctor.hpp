#pragma once

#include "commands/command.hpp"

namespace genbound::commands {

struct DoctorRequest : Request {
  static Options options() { return {}; }
};

struct DoctorResult {
  Output output;
  Texts gpus;
  /// The planted controls that did not get their known verdicts.
  Texts wrong_controls;
};

DoctorResult execute(const DoctorRequest& request, const Context& context);
Command doctor_command();

}  // namespace genbound::commands
