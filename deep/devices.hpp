#pragma once

#include "deep/backend.hpp"

namespace genbound::deep {

struct DeviceChoice {
  Devices devices;
  /// Why these, for the user.
  std::string reason;
  /// Tells one build of the CUDA module from another.
  std::string build;
};

/// `wanted` is auto, cpu or cuda. For cuda with no usable GPU it throws MachineError.
DeviceChoice choose_devices(const std::string& wanted);

}  // namespace genbound::deep
