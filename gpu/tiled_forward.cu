#include "gpu/tiled.cuh"

namespace genbound::gpu {
namespace {

template <class L>
__global__ void __launch_bounds__(block_size, L::In::channels < 64 ? 3 : 2)
    tiled_forward(TiledForward job) {
  using In = typename L::In;
  using Out = typename L::Out;
  using P = Patch<Out::pixels, Out::channels>;
  const ConvNorm& op = job.op;
  const int count = op.shape.in.count;
  auto* x = reinterpret_cast<uint4*>(dynamic_shared());
  if (job.normalises) {
    In::fill(x, job.producer.z, job.producer.shortcut, count,
             Normaliser(job.producer, In::first_channel()), job.producer.y);
  } else {
    In::start_copying(x, op.x, count);
    finish_copies();
  }
  __syncthreads();

  PatchSums<P> sums;
  uint2* z = static_cast<uint2*>(op.z) +
             static_cast<std::size_t>(blockIdx.x) * Out::pixels * Out::channels / 4;
#pragma unroll 1
  for (unsigned first = P::first_pixel(); first < Out::pixels && Out::has_pixel(first, count);
       first += P::sweep) {
    P patch;
#pragma unroll In::taps_at_once
    for (int tap = 0; tap < L::kernel * L::kernel; ++tap) {
      const int shift =
          (tap / L::kernel - L::kernel / 2) * In::pitch + tap % L::kernel - L::kernel / 2;
      patch.template add_tap<In, L::stride>(x + shift, first, job.fragments, tap);
    }
    P::each_quartet(first, [&](int m, int half, int n, unsigned pixel, unsigned channel) {
      const uint2 values = patch.quartet(m, half, n);
      z[(pixel * Out::channels + channel) / 4] = values;
      sums.add(n, values, values);
    });
  }
  sums.total(job.totals, [&](int c, double a, double b) { settle_forward(op, c, a, b); });
}

}  // namespace

int tiles_of(const ConvShape& shape) {
  int tiles = 0;
  each_layer([&]<class L>(L) {
    if (L::is(shape)) tiles = L::tiles(shape);
  });
  return tiles;
}

void launch(Queue queue, const TiledForward& job) {
  each_layer([&]<class L>(L) {
    if (L::is(job.op.shape))
      start(queue, tiled_forward<L>, L::tiles(job.op.shape), job, L::In::slots * sizeof(uint4));
  });
}

}  // namespace genbound::gpu
