#pragma once

#include <optional>

#include "tests/gpu/emulator/convolution.hpp"
#include "tests/gpu/emulator/streams.hpp"

// NOLINTBEGIN(readability-identifier-naming): the toolkit declares these names
struct cudnnContext {
  int device;
  cudaStream_t stream;
};

struct cudnnTensorStruct {
  std::optional<genbound::emulator::Tensor> value;
};

struct cudnnFilterStruct {
  std::optional<genbound::emulator::Tensor> value;
};

struct cudnnConvolutionStruct {
  std::optional<genbound::emulator::Window> value;
  cudnnMathType_t math = CUDNN_DEFAULT_MATH;
};
// NOLINTEND(readability-identifier-naming)

namespace genbound::emulator {

inline cudnnContext& own_context(cudnnHandle_t handle) {
  require(Handles<cudnnContext>::get(handle).device == current_device(),
          "the cuDNN handle does not belong to this thread's current device");
  return *handle;
}

}  // namespace genbound::emulator
