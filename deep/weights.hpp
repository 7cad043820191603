#pragma once

#include "deep/architecture.hpp"
#include "io/safetensors.hpp"

namespace genbound::deep {

Weights initial_weights(const Architecture& architecture, std::uint64_t seed);

/// With the names and layouts that PyTorch's `load_state_dict` takes.
TensorFile to_tensors(const Architecture& architecture, const Weights& weights);

/// genbound's name for a tensor: without the modules that wrap the model or its parts, as those of
/// DataParallel, torch.compile and Lightning do, and with torchvision's words for a ResNet's parts.
std::string plain_name(std::string_view name);

/// A missing, extra, misshapen or non-finite tensor is an InputError that names it and `source`.
Weights from_tensors(const Architecture& architecture, const TensorFile& file,
                     const std::string& source);

Weights read_weights(const Architecture& architecture, const std::filesystem::path& path);

}  // namespace genbound::deep
