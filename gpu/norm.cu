#include "gpu/norm.cuh"

namespace genbound::gpu {
namespace {

/// Each row of the grid takes a slab of up to 64 channels, and each thread keeps to one octet of
/// it.
GENBOUND_ANYWHERE int slab_octets(const MapShape& shape) {
  const int octets = shape.channels / 8;
  return octets % 8 == 0 ? 8 : octets % 4 == 0 ? 4 : octets % 2 == 0 ? 2 : 1;
}

dim3 grid_for(const MapShape& shape) {
  constexpr unsigned most_blocks = 1024;
  const unsigned slabs = shape.channels / 8 / slab_octets(shape);
  const unsigned wanted = blocks_for((shape.pixels() * slab_octets(shape) + 3) / 4);
  return {std::min(wanted, std::max(most_blocks / slabs, 1U)), slabs};
}

__device__ int first_channel(const MapShape& shape) {
  return static_cast<int>(blockIdx.y * slab_octets(shape) + threadIdx.x % slab_octets(shape)) * 8;
}

/// Calls `body(octet)` for this thread's share of the map.
template <class Body>
__device__ void each_octet(const MapShape& shape, Body body) {
  const std::size_t stride =
      static_cast<std::size_t>(gridDim.x) * block_size / slab_octets(shape) * shape.channels / 8;
#pragma unroll 2
  for (std::size_t at = (item() / slab_octets(shape) * shape.channels + first_channel(shape)) / 8;
       at < shape.size() / 8; at += stride)
    body(at);
}

/// Adds up each thread's two sums, and calls `settle(channel, first sum, second sum)` once.
template <class Settle>
__device__ void total(const MapShape& shape, const Totals& totals, Octet first, Octet second,
                      Settle settle) {
  __shared__ float of_warp[warps][128];
  const int octets = slab_octets(shape);
  const int channels = 8 * octets;
  const int t = static_cast<int>(threadIdx.x);
  for (int i = 0; i < 8; ++i) {
    for (int other = octets; other < 32; other *= 2) {
      first[i] += __shfl_xor_sync(~0U, first[i], other);
      second[i] += __shfl_xor_sync(~0U, second[i], other);
    }
    if (t % 32 >= octets) continue;
    of_warp[t / 32][t % 32 * 8 + i] = first[i];
    of_warp[t / 32][channels + t % 32 * 8 + i] = second[i];
  }
  __syncthreads();
  float part = 0;
  for (int w = 0; w < warps && t < 2 * channels; ++w) part += of_warp[w][t];
  total_over_blocks(totals, channels, part, [&](int c, double a, double b) {
    settle(static_cast<int>(blockIdx.y) * channels + c, a, b);
  });
}

template <class Op>
struct Summing {
  Op op;
  Totals totals;
};

template <class T>
__global__ void __launch_bounds__(block_size) moments(Summing<ConvNorm> job) {
  const MapShape shape = job.op.shape.out();
  Octet sum{};
  Octet squares{};
  each_octet(shape, [&](std::size_t at) {
    const Octet z = load<T>(job.op.z, at);
    for (int i = 0; i < 8; ++i) {
      sum[i] += z[i];
      squares[i] += z[i] * z[i];
    }
  });
  total(shape, job.totals, sum, squares,
        [&](int c, double a, double b) { settle_forward(job.op, c, a, b); });
}

template <class T>
__global__ void __launch_bounds__(block_size) norm_forward(ConvNorm op) {
  const MapShape shape = op.shape.out();
  const Normaliser normaliser(op, first_channel(shape));
  each_octet(shape, [&](std::size_t at) {
    store<T>(
        op.y, at,
        normaliser(load<T>(op.z, at), op.shortcut != nullptr ? load<T>(op.shortcut, at) : Octet{}));
  });
}

template <class T>
__global__ void __launch_bounds__(block_size) norm_gradients(Summing<ConvNormBackward> job) {
  const ConvNorm& forward = job.op.forward;
  const MapShape shape = forward.shape.out();
  Octet sum{};
  Octet products{};
  each_octet(shape, [&](std::size_t at) {
    Octet g = load<T>(job.op.dy, at);
    const Octet z = load<T>(forward.z, at);
    if (forward.relu) {
      const Octet y = load<T>(forward.y, at);
      for (int i = 0; i < 8; ++i) g[i] = y[i] > 0 ? g[i] : 0;
      store<T>(job.op.dy, at, g);
    }
    for (int i = 0; i < 8; ++i) {
      sum[i] += g[i];
      products[i] += g[i] * z[i];
    }
  });
  total(shape, job.totals, sum, products,
        [&](int c, double a, double b) { settle_backward(job.op, c, a, b); });
}

template <class T>
__global__ void __launch_bounds__(block_size) norm_backward(ConvNormBackward op) {
  const MapShape shape = op.forward.shape.out();
  const NormGradient gradient(op, first_channel(shape));
  each_octet(shape, [&](std::size_t at) {
    store<T>(op.forward.z, at, gradient(load<T>(op.dy, at), load<T>(op.forward.z, at)));
  });
}

}  // namespace

std::size_t most_partials(const MapShape& shape) {
  // A tiled kernel has at most a block for each image.
  return 2 * std::max<std::size_t>(grid_for(shape).x, shape.count) * shape.channels;
}

std::size_t most_arrivals(const MapShape& shape) {
  return grid_for(shape).y;
}

void take_moments(Queue queue, const ConvNorm& op, Totals totals) {
  start(queue, typed(queue, moments<float>, moments<Bf16>), grid_for(op.shape.out()),
        Summing<ConvNorm>{op, totals});
}

void normalise(Queue queue, const ConvNorm& op) {
  start(queue, typed(queue, norm_forward<float>, norm_forward<Bf16>), grid_for(op.shape.out()), op);
}

void take_norm_gradients(Queue queue, const ConvNormBackward& op, Totals totals) {
  start(queue, typed(queue, norm_gradients<float>, norm_gradients<Bf16>),
        grid_for(op.forward.shape.out()), Summing<ConvNormBackward>{op, totals});
}

void normalise_backward(Queue queue, const ConvNormBackward& op) {
  start(queue, typed(queue, norm_backward<float>, norm_backward<Bf16>),
        grid_for(op.forward.shape.out()), op);
}

}  // namespace genbound::gpu
