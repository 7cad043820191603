#pragma once

#include <string>

#include "io/safetensors.hpp"

/// Which of the models a checkpoint is of. These only guess: `from_tensors` checks every tensor.
namespace genbound::deep {

/// As --model takes it. If the tensors suggest none, an InputError names `source`.
std::string model_of(const TensorFile& file, const std::string& source);

/// A --width that gives the model the file's numbers of channels; 1 for an MLP.
double width_of(const TensorFile& file, const std::string& model);

}  // namespace genbound::deep
