#include <numeric>

#include "gpu/hardware.cuh"
#include "tests/gpu/probes/probe.hpp"

namespace genbound::probe {
namespace {

using namespace gpu;

struct Sum {
  const float* values;
  float* parts;
  unsigned* arrivals;
  float* total;
};

/// Each block adds its share, and the last to finish adds the blocks' sums.
template <int Threads>
__global__ void __launch_bounds__(Threads) sum(Sum op) {
  __shared__ float warps[Threads / 32];
  const unsigned t = threadIdx.x;
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned blocks = gridDim.x * gridDim.y * gridDim.z;
  const float* own = op.values + (block * Threads + t) * 4 + wrong("misaligned");
  const float4 four = reinterpret_cast<const float4*>(own)[wrong("global-overrun")];
  float value = four.x + four.y + four.z + four.w;
  for (int bit = 1; bit < 32; bit *= 2) {
    if (t != 5 || bit != 16 || !wrong("divergent-shuffle"))
      value += __shfl_xor_sync(~0U, value, bit);
  }
  float* slot = warps + t / 32 + wrong("shared-overrun");
  if (t % 32 == 0 && !(t == 32 && block == 1 && wrong("unset-shared"))) *slot = value;
  if (t == 7 && wrong("divergent-barrier")) __syncthreads();
  if (!wrong("no-barrier")) __syncthreads();
  if (t != 0) return;
  if (wrong("abandoned-barrier")) __syncthreads();
  op.parts[block] = std::accumulate(warps, warps + Threads / 32, 0.0F);
  __threadfence();
  if (atomicInc(op.arrivals, blocks - 1) != blocks - 1) return;
  for (unsigned b = 0; b < blocks; ++b) *op.total += __ldcg(op.parts + b);
}

void probe_sum() {
  constexpr int threads = 96;
  const std::vector<float> values = numbers(12 * threads * 4, 1);
  float* total = upload(std::vector<float>(1));
  if (wrong("unset-global")) cudaMallocAsync(&total, sizeof(float), stream());
  Sum op{upload(values), upload(std::vector<float>(12)), upload(std::vector<unsigned>(1)), total};
  if (wrong("host-pointer")) op.values = values.data();
  if (wrong("freed")) cudaFreeAsync(op.parts, stream());
  enqueue(sum<threads>, dim3(wrong("empty-grid") ? 0 : 2, 3, 2), threads, 0, stream(), op);
  const float found = wrong("host-read") ? *total : download(total, 1)[0];
  expect(found == std::accumulate(values.begin(), values.end(), 0.0F));
}

/// A · B, both 16×16 and row-major.
struct Product {
  const __nv_bfloat16* a;
  const __nv_bfloat16* b;
  float* c;
};

constexpr std::size_t tile_bytes = 16 * 16 * sizeof(__nv_bfloat16);
constexpr std::size_t far = 60 << 10;

__global__ void multiply(Product op) {
  const unsigned lane = threadIdx.x;
  __shared__ __align__(16) char a[tile_bytes];
  char* b = dynamic_shared() + far;
  start_copy(a + 16 * lane, op.a + 8 * lane + (wrong("copy-overrun") ? 8 : 0), false);
  start_copy(b + 16 * lane, op.b + 8 * lane, lane == 31);
  if (!wrong("unfinished-copy")) finish_copies();
  if (!wrong("no-warp-barrier")) __syncwarp();
  if (wrong("dynamic-overrun")) b[tile_bytes] = 0;
  if (lane == 3 && wrong("missing-lane")) return;

  const unsigned row = lane % 16 * 32 + lane / 16 * 16 + (wrong("misaligned-row") ? 8 : 0);
  const Fragments left =
      load_fragments((wrong("global-row") ? reinterpret_cast<const char*>(op.a) : a) + row);
  const Fragments right = load_transposed(b + row);
  for (unsigned half = 0; half < 2; ++half) {
    float c[4] = {1, 1, 1, 1};
    multiply_add(c, left, right.part[2 * half], right.part[2 * half + 1]);
    for (unsigned i = 0; i < 4; ++i) {
      op.c[(lane / 4 + i / 2 * 8) * 16 + half * 8 + lane % 4 * 2 + i % 2] = c[i];
    }
  }
}

void probe_product() {
  const std::vector<float> a = numbers(256, 2);
  std::vector<float> b = numbers(256, 3);
  const auto narrowed = [](const std::vector<float>& values) {
    return upload(std::vector<__nv_bfloat16>(values.begin(), values.end()));
  };
  const Product op{narrowed(a), narrowed(b), upload(std::vector<float>(256))};
  if (!wrong("no-attribute")) {
    cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, far + tile_bytes);
  }
  enqueue(multiply, 1, 32, far + tile_bytes, stream(), op);

  std::fill(b.end() - 8, b.end(), 0);
  std::vector<float> c(256, 1);
  for (int i = 0; i < 256; ++i) {
    for (int k = 0; k < 16; ++k) c[i] += a[i / 16 * 16 + k] * b[k * 16 + i % 16];
  }
  expect(download(op.c, 256) == c);
}

struct Step {
  float rate;
  float* value;
};

__global__ void step(Step op) {
  *op.value += op.rate;
}

void probe_graph() {
  Step op{1, upload(std::vector<float>(1))};
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  cudaStreamBeginCapture(stream(), wrong("global-mode") ? cudaStreamCaptureModeGlobal
                                                        : cudaStreamCaptureModeThreadLocal);
  enqueue(step, 1, 1, 0, wrong("default-stream") ? nullptr : stream(), op);
  if (wrong("allocation")) upload(std::vector<float>(1));
  if (wrong("wait")) cudaStreamSynchronize(stream());
  cudaStreamEndCapture(stream(), &graph);
  cudaGraphInstantiate(&executable, graph);
  cudaGraphDestroy(graph);

  // The capture runs nothing, and the graph keeps the rate that it saw.
  op.rate = 100;
  if (wrong("other-device")) cudaSetDevice(1);
  if (wrong("destroyed")) cudaGraphExecDestroy(executable);
  for (int i = 0; i < 3; ++i) cudaGraphLaunch(executable, stream());
  expect(download(op.value, 1)[0] == 3);
}

}  // namespace

Probes kernel_probes() {
  return {{"sum", probe_sum}, {"product", probe_product}, {"graph", probe_graph}};
}

}  // namespace genbound::probe
