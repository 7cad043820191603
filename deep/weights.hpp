#pragma once

#include "deep/architecture.hpp"
#include "io/safetensors.hpp"

namespace genbound::deep {

Weights initial_weights(const Architecture& architecture, std::uint64_t seed);

/// With the names and layouts that PyTorch's `load_state_dict` takes.
TensorFile to_tensors(const Architecture& architecture, const Weights& weights);

/// Without the prefixes that DataParallel, torch.compile and Lightning add.
std::string_view plain_name(std::string_view name);

/// A missing, extra, misshapen or non-finite tensor is an InputError that names it and `source`.
Weights from_tensors(const Architecture& architecture, const TensorFile& file,
                     const std::string& source);

Weights read_weights(const Architecture& architecture, const std::filesystem::path& path);

}  // namespace genbound::deep
