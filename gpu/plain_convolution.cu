#include "gpu/common.cuh"

/// Slow, and for any shape: the fallback where cuDNN has no deterministic algorithm.
namespace genbound::gpu {
namespace {

/// The input pixel that an output pixel reads through a tap; −1 in the padding.
__device__ std::int64_t input_pixel(const ConvShape& shape, std::size_t output, int tap) {
  const MapShape out = shape.out();
  const int row = static_cast<int>(output / out.width % out.height) * shape.stride +
                  tap / shape.kernel - shape.kernel / 2;
  const int column =
      static_cast<int>(output % out.width) * shape.stride + tap % shape.kernel - shape.kernel / 2;
  if (row < 0 || row >= shape.in.height || column < 0 || column >= shape.in.width) return -1;
  return (static_cast<std::int64_t>(output / out.width / out.height) * shape.in.height + row) *
             shape.in.width +
         column;
}

/// The inverse: −1 if no output reads it so.
__device__ std::int64_t output_pixel(const ConvShape& shape, std::size_t input, int tap) {
  const MapShape out = shape.out();
  const int row = static_cast<int>(input / shape.in.width % shape.in.height) - tap / shape.kernel +
                  shape.kernel / 2;
  const int column =
      static_cast<int>(input % shape.in.width) - tap % shape.kernel + shape.kernel / 2;
  if (row < 0 || row % shape.stride != 0 || row / shape.stride >= out.height || column < 0 ||
      column % shape.stride != 0 || column / shape.stride >= out.width)
    return -1;
  return (static_cast<std::int64_t>(input / shape.in.width / shape.in.height) * out.height +
          row / shape.stride) *
             out.width +
         column / shape.stride;
}

template <class T>
__device__ float weight(const ConvNorm& op, std::size_t k, int c, int tap) {
  const ConvShape& shape = op.shape;
  return static_cast<float>(static_cast<T>(
      op.filter[(k * shape.filter_channels + c) * shape.kernel * shape.kernel + tap]));
}

template <class T>
__global__ void forward(ConvNorm op) {
  const ConvShape& shape = op.shape;
  if (item() >= shape.out().size()) return;
  float sum = 0;
  for (int tap = 0; tap < shape.kernel * shape.kernel; ++tap) {
    const std::int64_t pixel = input_pixel(shape, item() / shape.out_channels, tap);
    for (int c = 0; c < shape.filter_channels && pixel >= 0; ++c) {
      sum += element<T>(op.x, pixel * shape.in.channels + c) *
             weight<T>(op, item() % shape.out_channels, c, tap);
    }
  }
  static_cast<T*>(op.z)[item()] = static_cast<T>(sum);
}

template <class T>
__global__ void data_gradient(ConvNormBackward op) {
  const ConvShape& shape = op.forward.shape;
  if (item() >= shape.in.size()) return;
  const auto c = static_cast<int>(item() % shape.in.channels);
  float sum = op.adds_to_dx ? element<T>(op.dx, item()) : 0;
  for (int tap = 0; tap < shape.kernel * shape.kernel && c < shape.filter_channels; ++tap) {
    const std::int64_t pixel = output_pixel(shape, item() / shape.in.channels, tap);
    for (int k = 0; k < shape.out_channels && pixel >= 0; ++k) {
      sum += element<T>(op.forward.z, pixel * shape.out_channels + k) *
             weight<T>(op.forward, k, c, tap);
    }
  }
  static_cast<T*>(op.dx)[item()] = static_cast<T>(sum);
}

/// A block for each weight.
template <class T>
__global__ void filter_gradient(ConvNormBackward op) {
  const ConvShape& shape = op.forward.shape;
  const unsigned taps = shape.kernel * shape.kernel;
  const unsigned c = blockIdx.x / taps % shape.filter_channels;
  const unsigned k = blockIdx.x / taps / shape.filter_channels;
  float sum = 0;
  for (std::size_t output = threadIdx.x; output < shape.out().pixels(); output += block_size) {
    const std::int64_t pixel = input_pixel(shape, output, static_cast<int>(blockIdx.x % taps));
    if (pixel < 0) continue;
    sum += element<T>(op.forward.x, pixel * shape.in.channels + c) *
           element<T>(op.forward.z, output * shape.out_channels + k);
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) op.d_filter[blockIdx.x] = sum;
}

}  // namespace

void convolve_plainly(Queue queue, const ConvNorm& op) {
  start(queue, typed(queue, forward<float>, forward<Bf16>), blocks_for(op.shape.out().size()), op);
}

void convolve_plainly(Queue queue, const ConvNormBackward& op) {
  const ConvShape& shape = op.forward.shape;
  if (op.dx != nullptr)
    start(queue, typed(queue, data_gradient<float>, data_gradient<Bf16>),
          blocks_for(shape.in.size()), op);
  start(queue, typed(queue, filter_gradient<float>, filter_gradient<Bf16>),
        static_cast<unsigned>(shape.filter_size()), op);
}

}  // namespace genbound::gpu
