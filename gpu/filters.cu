#include "gpu/common.cuh"

namespace genbound::gpu {
namespace {

using Layout = FilterCopy::Layout;

/// Null for a channel of padding.
__device__ float* weight_at(const FilterCopy& copy, int out, int in, int tap) {
  const ConvShape& shape = copy.shape;
  if (in >= shape.filter_channels) return nullptr;
  return copy.oihw +
         (static_cast<std::size_t>(out) * shape.filter_channels + in) * shape.kernel *
             shape.kernel +
         tap;
}

__device__ float* ohwi_weight(const FilterCopy& copy, unsigned i) {
  const unsigned channels = copy.shape.in.channels;
  const unsigned taps = copy.shape.kernel * copy.shape.kernel;
  return weight_at(copy, static_cast<int>(i / channels / taps), static_cast<int>(i % channels),
                   static_cast<int>(i / channels % taps));
}

/// A tap's matrix has a row for each channel that is summed over, and a column for each that is
/// made. It is stored in 16×16 squares, with each lane's two B fragments side by side. The columns
/// are shuffled so that a lane's results are four neighbouring channels.
__device__ float* fragment_weight(const FilterCopy& copy, int i) {
  const bool forward = copy.layout == Layout::forward_fragments;
  const int across = (forward ? copy.shape.out_channels : copy.shape.in.channels) / 16;
  const int down = (forward ? copy.shape.in.channels : copy.shape.out_channels) / 16;
  const int square = i / 256;
  const int lane = i / 8 % 32;
  const int summed = square / across % down * 16 + i / 2 % 2 * 8 + lane % 4 * 2 + i % 2;
  const int made = square % across * 16 + lane / 8 * 4 + i / 4 % 2 * 2 + lane / 4 % 2;
  return weight_at(copy, forward ? made : summed, forward ? summed : made, square / across / down);
}

/// A row of the grid for each filter.
template <class T>
__global__ void pack_all(FilterCopies filters) {
  const FilterCopy copy = filters.copies[blockIdx.y];
  for (std::size_t i = item(); i < copy.size(); i += gridDim.x * block_size) {
    const float* w = copy.layout == Layout::ohwi ? ohwi_weight(copy, i)
                                                 : fragment_weight(copy, static_cast<int>(i));
    static_cast<T*>(copy.other)[i] = static_cast<T>(w != nullptr ? *w : 0.0F);
  }
}

/// Each part holds 16×16 squares of outputs by inputs, tap by tap, as two C fragments a lane.
__device__ void collect_square(const FilterCopy& copy, int square) {
  __shared__ float of_warp[warps][block_size];
  const int t = static_cast<int>(threadIdx.x);
  Octet sum{};
#pragma unroll 8
  for (int part = t / 32; part < copy.parts; part += warps) {
    const Octet values = load<Bf16>(copy.other, part * (copy.size() / 8) + square * 32 + t % 32);
    for (int i = 0; i < 8; ++i) sum[i] += values[i];
  }
  for (int i = 0; i < 8; ++i) of_warp[t / 32][i * 32 + t % 32] = sum[i];
  __syncthreads();
  float total = 0;
  for (const auto& row : of_warp) total += row[t];
  __syncthreads();

  const int across = copy.shape.in.channels / 16;
  const int down = copy.shape.out_channels / 16;
  const int i = t / 32;
  const int out = square / across % down * 16 + i / 2 % 2 * 8 + t % 32 / 4;
  const int in = square % across * 16 + i / 4 * 8 + t % 4 * 2 + i % 2;
  if (float* w = weight_at(copy, out, in, square / across / down)) *w = total;
}

template <class T>
__global__ void __launch_bounds__(block_size) collect_all(FilterCopies gradients) {
  const FilterCopy copy = gradients.copies[blockIdx.y];
  if (copy.layout != Layout::ohwi) {
    for (unsigned square = blockIdx.x; square < copy.size() / 256; square += gridDim.x)
      collect_square(copy, static_cast<int>(square));
    return;
  }
  for (std::size_t i = item(); i < copy.size(); i += gridDim.x * block_size) {
    if (float* w = ohwi_weight(copy, i)) *w = element<T>(copy.other, i);
  }
}

dim3 grid_for(const FilterCopies& filters) {
  return {std::min(blocks_for((filters.largest + 3) / 4), 256U),
          static_cast<unsigned>(filters.count)};
}

}  // namespace

void pack_filters(Queue queue, const FilterCopies& filters) {
  start(queue, typed(queue, pack_all<float>, pack_all<Bf16>), grid_for(filters), filters);
}

void collect_gradients(Queue queue, const FilterCopies& gradients) {
  start(queue, typed(queue, collect_all<float>, collect_all<Bf16>), grid_for(gradients), gradients);
}

}  // namespace genbound::gpu
