#pragma once

#include "gpu/common.cuh"

/// Batch norm's pieces, for its own kernels and for the tiled convolutions that absorb them.
namespace genbound::gpu {

/// y = relu(scale·z + shift + shortcut), for the eight channels from `first`.
struct Normaliser {
  __device__ Normaliser(const ConvNorm& op, int first)
      : relu(op.relu),
        scale(load<float>(op.moments, first / 8)),
        shift(load<float>(op.moments, (op.shape.out_channels + first) / 8)) {}

  __device__ Octet operator()(Octet z, const Octet& shortcut) const {
    for (int i = 0; i < 8; ++i) {
      z[i] = fmaf(scale[i], z[i], shift[i]) + shortcut[i];
      if (relu) z[i] = rectified(z[i]);
    }
    return z;
  }

  bool relu;
  Octet scale;
  Octet shift;
};

/// dz = scale·(g − mean(g) − ẑ·mean(g·ẑ)), where ẑ is z standardised: a line in g and z.
struct NormGradient {
  __device__ NormGradient(const ConvNormBackward& op, int first) {
    const int channels = op.forward.shape.out_channels;
    const float share = 1 / static_cast<float>(op.forward.shape.out().pixels());
    for (int i = 0; i < 8; ++i) {
      const float* moments = op.forward.moments + first + i;
      of_g[i] = moments[0];
      of_z[i] = -of_g[i] * moments[3 * channels] * op.d_gamma[first + i] * share;
      constant[i] = -of_g[i] * op.d_beta[first + i] * share - of_z[i] * moments[2 * channels];
    }
  }

  __device__ Octet operator()(Octet g, const Octet& z) const {
    for (int i = 0; i < 8; ++i) g[i] = fmaf(of_g[i], g[i], fmaf(of_z[i], z[i], constant[i]));
    return g;
  }

  Octet of_g;
  Octet of_z;
  Octet constant;
};

/// From Σz and Σz².
__device__ inline void settle_forward(const ConvNorm& op, int c, double sum, double squares) {
  const auto n = static_cast<double>(op.shape.out().pixels());
  const double variance = squares / n - (sum / n) * (sum / n);
  settle_moments(op, c, static_cast<float>(sum / n),
                 static_cast<float>(variance < 0 ? 0 : variance));
}

/// From Σg and Σg·z.
__device__ inline void settle_backward(const ConvNormBackward& op, int c, double sum,
                                       double products) {
  const float* moments = op.forward.moments + c;
  const int channels = op.forward.shape.out_channels;
  op.d_beta[c] = static_cast<float>(sum);
  op.d_gamma[c] =
      static_cast<float>((products - sum * moments[2 * channels]) * moments[3 * channels]);
}

/// Adds up two sums for each of `channels` channels, a power of two up to 64, over a row of the
/// grid. Thread t < 2·channels brings the block's part of sum t/channels of channel t%channels.
/// The last block to arrive adds the parts in a fixed order, so the result never varies, and calls
/// `settle(channel, first sum, second sum)`.
template <class Settle>
__device__ void total_over_blocks(const Totals& totals, int channels, float part, Settle settle) {
  __shared__ bool is_last;
  __shared__ double sums[block_size];
  const int t = static_cast<int>(threadIdx.x);
  const int width = 2 * channels;
  float* parts = totals.partials + static_cast<std::size_t>(blockIdx.y) * gridDim.x * width;
  if (t < width) {
    parts[blockIdx.x * width + t] = part;
    __threadfence();
  }
  __syncthreads();
  if (t == 0) is_last = atomicInc(totals.arrivals + blockIdx.y, gridDim.x - 1) == gridDim.x - 1;
  __syncthreads();
  if (!is_last) return;

  __threadfence();
  double sum = 0;
#pragma unroll 8
  for (unsigned i = t; i < gridDim.x * width; i += block_size) sum += __ldcg(parts + i);
  sums[t] = sum;
  __syncthreads();
  if (t >= channels) return;
  double first = 0;
  double second = 0;
  for (int row = 0; row < block_size; row += width) {
    first += sums[row + t];
    second += sums[row + channels + t];
  }
  settle(t, first, second);
}

}  // namespace genbound::gpu
