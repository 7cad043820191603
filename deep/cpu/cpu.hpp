#pragma once

#include "deep/backend.hpp"

namespace genbound::deep {

/// A program uses the calling thread's `thread_count()`, which may change from one run to the next.
std::shared_ptr<Device> cpu_device();

}  // namespace genbound::deep
