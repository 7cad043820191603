#include "tests/gpu/emulator/convolution.hpp"

#include <array>
#include <bit>
#include <vector>

#include "deep/bfloat16.hpp"
#include "tests/gpu/emulator/machine.hpp"

namespace genbound::emulator {
namespace {

using deep::Bfloat16;

/// Where the tensor keeps the element that is i-th in NHWC order.
std::size_t stored_at(const Tensor& tensor, std::size_t i) {
  if (tensor.format == CUDNN_TENSOR_NHWC) return i;
  const std::size_t area = static_cast<std::size_t>(tensor.h) * tensor.w;
  const std::size_t pixel = i / tensor.c;
  return (pixel / area * tensor.c + i % tensor.c) * area + pixel % area;
}

float read(const Tensor& tensor, const void* values, std::size_t i) {
  const std::size_t at = stored_at(tensor, i);
  return tensor.type == CUDNN_DATA_FLOAT
             ? static_cast<const float*>(values)[at]
             : static_cast<float>(static_cast<const Bfloat16*>(values)[at]);
}

void write(const Tensor& tensor, void* values, std::size_t i, float value) {
  if (tensor.type == CUDNN_DATA_FLOAT) {
    static_cast<float*>(values)[stored_at(tensor, i)] = value;
  } else {
    static_cast<Bfloat16*>(values)[stored_at(tensor, i)] = Bfloat16(value);
  }
}

/// One tap of the filter, at one pixel: `w` has `w_step` floats from one output to the next.
void add_tap(const Convolution& problem, float* x, float* w, std::size_t w_step, float* y) {
  const int channels = problem.x.c;
  for (int k = 0; k < problem.y.c; ++k, w += w_step) {
    if (problem.direction == forward) {
      float sum = 0;
#pragma omp simd reduction(+ : sum)
      for (int c = 0; c < channels; ++c) sum += x[c] * w[c];
      y[k] += sum;
    } else {
      float* to = problem.direction == backward_data ? x : w;
      const float* from = problem.direction == backward_data ? w : x;
      const float gradient = y[k];
#pragma omp simd
      for (int c = 0; c < channels; ++c) to[c] += gradient * from[c];
    }
  }
}

void add_products(const Convolution& problem, float* x, float* w, float* y) {
  const Tensor& in = problem.x;
  const Window& window = problem.window;
  const std::size_t channels = in.c;
  for (std::size_t image = 0; image < static_cast<std::size_t>(in.n); ++image) {
    for (int pixel = 0; pixel < problem.y.h * problem.y.w; ++pixel, y += problem.y.c) {
      for (int tap = 0; tap < problem.w.h * problem.w.w; ++tap) {
        const int row = pixel / problem.y.w * window.stride_h + tap / problem.w.w - window.pad_h;
        const int column = pixel % problem.y.w * window.stride_w + tap % problem.w.w - window.pad_w;
        if (row < 0 || row >= in.h || column < 0 || column >= in.w) continue;
        add_tap(problem, x + ((image * in.h + row) * in.w + column) * channels, w + tap * channels,
                channels * problem.w.h * problem.w.w, y);
      }
    }
  }
}

}  // namespace

void convolve(const Convolution& problem, void* x, void* w, void* y, float alpha, float beta) {
  const std::array tensors{problem.x, problem.w, problem.y};
  const std::array pointers{x, w, y};
  const std::size_t output = problem.direction;
  // From sm_80 on, cuDNN keeps only TF32's ten bits of a fraction unless it is told not to.
  const bool tf32 = settings().architecture >= 80 && problem.window.math != CUDNN_FMA_MATH;
  const std::uint32_t kept_bits = tf32 ? 0xffffe000U : ~0U;

  std::array<std::vector<float>, 3> values;
  for (std::size_t t = 0; t < values.size(); ++t) {
    values[t].resize(tensors[t].size());
    for (std::size_t i = 0; t != output && i < values[t].size(); ++i) {
      const auto bits = std::bit_cast<std::uint32_t>(read(tensors[t], pointers[t], i));
      values[t][i] = std::bit_cast<float>(bits & kept_bits);
    }
  }
  add_products(problem, values[0].data(), values[1].data(), values[2].data());
  for (std::size_t i = 0; i < values[output].size(); ++i) {
    const float old = beta == 0 ? 0 : beta * read(tensors[output], pointers[output], i);
    write(tensors[output], pointers[output], i, alpha * values[output][i] + old);
  }
}

}  // namespace genbound::emulator
