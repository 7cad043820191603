#pragma once

#include "deep/backend.hpp"

namespace genbound::deep {

/// Each operation in plain loops, with sums in double: slow, and what the backends are tested
/// against. In bf16 it rounds the maps and filters as they do.
std::shared_ptr<Device> reference_device();

}  // namespace genbound::deep
