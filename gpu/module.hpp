#pragma once

#include "deep/backend.hpp"

/// The module's one symbol. It adds each usable GPU, and says in `why_none` why there is none.
/// Later failures of CUDA are thrown as std::system_error.
extern "C" [[gnu::visibility("default")]] void genbound_cuda_devices(
    genbound::deep::Devices* devices, std::string* why_none);
