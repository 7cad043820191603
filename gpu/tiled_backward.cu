#include "gpu/tiled.cuh"

namespace genbound::gpu {
namespace {

template <class L>
constexpr int shared_bytes = (L::In::slots + L::Out::slots) * sizeof(uint4);

/// The tile's part of Σ dz ⊗ x, in the layout that filters.cu collects. A warp takes one tap of up
/// to 32 outputs by 32 inputs at a time.
template <class L>
__device__ void filter_gradient(const uint4* x, const uint4* dz, uint4* part) {
  using In = typename L::In;
  using Out = typename L::Out;
  constexpr int down = Out::channels > 16 ? 2 : 1;
  constexpr int across = In::channels > 16 ? 2 : 1;
  constexpr int rows = Out::channels / 16 / down;
  constexpr int columns = In::channels / 16 / across;
  const unsigned lane = threadIdx.x % 32;
#pragma unroll 1
  for (int unit = static_cast<int>(threadIdx.x / 32); unit < L::kernel * L::kernel * rows * columns;
       unit += warps) {
    const int tap = unit / (rows * columns);
    const int row = unit / columns % rows * down;
    const int column = unit % columns * across;
    const uint4* left = dz + (2 * row + lane / 8 % 2) * Out::plane +
                        Out::slot(lane / 16 * 8 + lane % 8) - Out::slot(0);
    const uint4* right = x + (2 * column + lane / 16) * In::plane +
                         In::template slot<L::stride>(lane % 16) - In::slot(0) +
                         (tap / L::kernel - L::kernel / 2) * In::pitch + tap % L::kernel -
                         L::kernel / 2;
    float c[down][across][2][4] = {};
#pragma unroll 4
    for (unsigned pixel = 0; pixel < Out::pixels; pixel += 16) {
      Fragments b[across];
#pragma unroll
      for (int n = 0; n < across; ++n)
        b[n] = load_transposed(right + 2 * n * In::plane + In::template slot<L::stride>(pixel));
#pragma unroll
      for (int m = 0; m < down; ++m) {
        const Fragments a = load_transposed(left + 2 * m * Out::plane + Out::slot(pixel));
#pragma unroll
        for (int n = 0; n < across; ++n) {
          multiply_add(c[m][n][0], a, b[n].part[0], b[n].part[1]);
          multiply_add(c[m][n][1], a, b[n].part[2], b[n].part[3]);
        }
      }
    }
#pragma unroll
    for (int i = 0; i < down * across; ++i) {
      const auto& [p, q] = c[i / across][i % across];
      const int square =
          (tap * rows * down + row + i / across) * columns * across + column + i % across;
      part[square * 32 + lane] = pack(Octet{{p[0], p[1], p[2], p[3], q[0], q[1], q[2], q[3]}});
    }
  }
}

/// Each of two bf16 values where x's is positive, and else 0.
__device__ std::uint32_t where_positive(std::uint32_t values, std::uint32_t x) {
  return values & ((low_of(x) > 0 ? 0xffffU : 0U) | (high_of(x) > 0 ? 0xffff0000U : 0U));
}

/// dx for the input pixels that lie `down` and `right` of the multiples of the stride. They all
/// reach dz through the same taps.
template <class L, class P>
__device__ void data_gradient(const TiledBackward& job, const uint4* x, const uint4* dz,
                              unsigned first, int down, int right, PatchSums<P>& sums) {
  using In = typename L::In;
  using Out = typename L::Out;
  const std::size_t start = static_cast<std::size_t>(blockIdx.x) * In::pixels * In::channels / 4;
  uint2* dx = static_cast<uint2*>(job.op.dx) + start;
  const auto place = [&](unsigned pixel, unsigned channel) {
    const unsigned input =
        (pixel / Out::side * L::stride + down) * In::side + pixel % Out::side * L::stride + right;
    return (input * In::channels + channel) / 4;
  };

  // All reads from memory start before the products, which hide their wait.
  P patch;
  uint2 z[P::down][2][P::across] = {};
  P::each_quartet(first, [&](int m, int half, int n, unsigned pixel, unsigned channel) {
    if (job.serves_producer)
      z[m][half][n] =
          __ldcg(static_cast<const uint2*>(job.producer.forward.z) + start + place(pixel, channel));
    if (job.op.adds_to_dx) patch.set_quartet(m, half, n, __ldcg(dx + place(pixel, channel)));
  });
#pragma unroll Out::taps_at_once
  for (int tap = 0; tap < L::kernel * L::kernel; ++tap) {
    const int row = down + L::kernel / 2 - tap / L::kernel;
    const int column = right + L::kernel / 2 - tap % L::kernel;
    if (row % L::stride != 0 || column % L::stride != 0) continue;
    patch.template add_tap<Out, 1>(dz + row / L::stride * Out::pitch + column / L::stride, first,
                                   job.fragments, tap);
  }
  P::each_quartet(first, [&](int m, int half, int n, unsigned pixel, unsigned channel) {
    uint2 g = patch.quartet(m, half, n);
    if (job.serves_producer) {
      const uint4* octet = x + channel / 8 * In::plane + In::template slot<L::stride>(pixel) +
                           down * In::pitch + right;
      const uint2 y = reinterpret_cast<const uint2*>(octet)[channel / 4 % 2];
      g = {where_positive(g.x, y.x), where_positive(g.y, y.y)};
      sums.add(n, g, z[m][half][n]);
    }
    dx[place(pixel, channel)] = g;
  });
}

template <class L>
__global__ void __launch_bounds__(block_size, 2) tiled_backward(TiledBackward job) {
  using In = typename L::In;
  using Out = typename L::Out;
  using P = Patch<Out::pixels, In::channels>;
  const ConvNorm& forward = job.op.forward;
  const int count = forward.shape.in.count;
  auto* x = reinterpret_cast<uint4*>(dynamic_shared());
  uint4* dz = x + In::slots;
  In::start_copying(x, forward.x, count);
  Out::fill(dz, job.op.dy, forward.z, count, NormGradient(job.op, Out::first_channel()));
  finish_copies();
  __syncthreads();

  PatchSums<P> sums;
  if (job.op.dx != nullptr) {
#pragma unroll 1
    for (unsigned first = P::first_pixel(); first < Out::pixels && Out::has_pixel(first, count);
         first += P::sweep) {
#pragma unroll 1
      for (int phase = 0; phase < L::stride * L::stride; ++phase)
        data_gradient<L>(job, x, dz, first, phase / L::stride, phase % L::stride, sums);
    }
  }
  constexpr std::size_t part_size = L::kernel * L::kernel * Out::channels * In::octets;
  filter_gradient<L>(x, dz, static_cast<uint4*>(job.parts) + blockIdx.x * part_size);
  if (job.serves_producer)
    sums.total(job.totals,
               [&](int c, double a, double b) { settle_backward(job.producer, c, a, b); });
}

}  // namespace

bool prepare_tiled_kernels() {
  cudaFuncAttributes built{};
  check(cudaFuncGetAttributes(&built,
                              reinterpret_cast<const void*>(tiled_backward<Layer<16, 16, 3, 1>>)),
        "to load a kernel");
  if (built.ptxVersion < 80) return false;
  each_layer([]<class L>(L) {
    check(cudaFuncSetAttribute(tiled_backward<L>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               shared_bytes<L>),
          "to reserve shared memory");
  });
  return true;
}

void launch(Queue queue, const TiledBackward& job) {
  const ConvShape& shape = job.op.forward.shape;
  each_layer([&]<class L>(L) {
    if (L::is(shape)) start(queue, tiled_backward<L>, L::tiles(shape), job, shared_bytes<L>);
  });
}

}  // namespace genbound::gpu
