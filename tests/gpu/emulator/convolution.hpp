#pragma once

#include <cudnn.h>

#include <cstddef>

/// The arithmetic of the cuDNN double.
namespace genbound::emulator {

/// A map, or a filter with n outputs.
struct Tensor {
  cudnnTensorFormat_t format;
  cudnnDataType_t type;
  int n, c, h, w;

  std::size_t size() const { return static_cast<std::size_t>(n) * c * h * w; }
  std::size_t bytes() const { return size() * (type == CUDNN_DATA_FLOAT ? 4 : 2); }
};

struct Window {
  int pad_h, pad_w, stride_h, stride_w;
  cudnnMathType_t math;
};

/// Each is the index of the tensor that it writes, among x, w and y.
enum Direction { backward_data, backward_filter, forward };

struct Convolution {
  Direction direction;
  Tensor x, w, y;
  Window window;
};

/// output = alpha·result + beta·output, where a beta of 0 reads nothing.
void convolve(const Convolution& problem, void* x, void* w, void* y, float alpha, float beta);

}  // namespace genbound::emulator
