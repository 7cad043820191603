#pragma once

#include "base/progress.hpp"
#include "deep/training.hpp"

namespace genbound::deep {

inline constexpr const char* model_file = "model.safetensors";

/// Runs Algorithm 1's trainings side by side, going on from the folder's checkpoints. The real
/// one's weights are written to `model_file` as soon as it is done.
std::vector<History> train_in_folder(const Configuration& configuration, const Devices& devices,
                                     const ImageSet& images, const std::filesystem::path& folder,
                                     const ProgressSink& progress = {});

}  // namespace genbound::deep
