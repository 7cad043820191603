#pragma once

#include "gpu/norm.cuh"

/// Tensor-core convolutions for the narrow ResNets on 32×32 images, in bf16.
///
/// These layers are bound by memory, so a block holds whole images in shared memory and does the
/// neighbouring batch-norm passes on the way in and out.
namespace genbound::gpu {

/// Images in shared memory, in slots of one octet. Each octet of channels has a plane, so eight
/// neighbouring pixels lie in different banks. Rows and images share their borders of zeros.
template <int Channels, int Side, int Images>
struct Tile {
  static constexpr int channels = Channels;
  static constexpr int side = Side;
  static constexpr int octets = Channels / 8;
  static constexpr int pixels = Images * Side * Side;
  static constexpr int pitch = Side + 1;
  /// How many taps' filter fragments the registers can hold at once.
  static constexpr int taps_at_once = Channels == 16 ? 3 : 1;
  /// Staggered, so that the octets of one pixel lie in different banks too.
  static constexpr int plane = ((Images * pitch + 1) * pitch + 8) / 8 * 8 + 8 / octets;
  static constexpr int slots = octets * plane;

  /// Of the tile's `pixel`-th pixel, counting every `Step`-th row and column.
  template <int Step = 1>
  __device__ static int slot(unsigned pixel) {
    constexpr unsigned across = Side / Step;
    return static_cast<int>(
        (pixel / (across * across) * pitch + pixel / across % across * Step + 1) * pitch +
        pixel % across * Step + 1);
  }

  __device__ static void clear_borders(uint4* tile) {
    constexpr int of_rows = Images * pitch + 2;
    for (unsigned i = threadIdx.x; i < (of_rows + (Images + 1) * Side) * octets; i += block_size) {
      const unsigned b = i / octets;
      const unsigned border =
          b < of_rows ? b * pitch : (b - of_rows) / Side * pitch * pitch + (b - of_rows) % Side + 1;
      tile[i % octets * plane + border] = uint4{};
    }
  }

  /// The channel where the octets that this thread fills begin.
  __device__ static int first_channel() { return static_cast<int>(threadIdx.x % octets * 8); }

  /// Copies the block's images from a map of `count`; those past its end are zeros.
  __device__ static void start_copying(uint4* tile, const void* map, int count) {
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
      const bool inside = is_inside(pass, count);
      start_copy(place(tile, pass), static_cast<const uint4*>(map) + (inside ? source(pass) : 0),
                 !inside);
    }
    clear_borders(tile);
  }

  /// Likewise for `make(a, b)` of two maps, of which b may be null. `copy`, if given, gets it too.
  template <class Make>
  __device__ static void fill(uint4* tile, const void* a, const void* b, int count,
                              const Make& make, void* copy = nullptr) {
    constexpr int in_flight = 4;
#pragma unroll
    for (int first = 0; first < passes; first += in_flight) {
      uint4 of_a[in_flight] = {};
      uint4 of_b[in_flight] = {};
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        if (!is_inside(first + i, count)) continue;
        of_a[i] = __ldcg(static_cast<const uint4*>(a) + source(first + i));
        if (b != nullptr) of_b[i] = __ldcg(static_cast<const uint4*>(b) + source(first + i));
      }
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        const bool inside = is_inside(first + i, count);
        const uint4 made = inside ? pack(make(unpack(of_a[i]), unpack(of_b[i]))) : uint4{};
        *place(tile, first + i) = made;
        if (inside && copy != nullptr) static_cast<uint4*>(copy)[source(first + i)] = made;
      }
    }
    clear_borders(tile);
  }

  __device__ static bool has_pixel(unsigned pixel, int count) {
    return static_cast<int>(blockIdx.x * Images + pixel / (Side * Side)) < count;
  }

 private:
  static constexpr int passes = pixels * octets / block_size;

  __device__ static bool is_inside(int pass, int count) {
    return has_pixel(pass * block_size / octets, count);
  }
  __device__ static std::size_t source(int pass) {
    return (static_cast<std::size_t>(blockIdx.x) * passes + pass) * block_size + threadIdx.x;
  }
  __device__ static uint4* place(uint4* tile, int pass) {
    return tile + threadIdx.x % octets * plane + slot((pass * block_size + threadIdx.x) / octets);
  }
};

template <int InChannels, int OutChannels, int Kernel, int Stride>
struct Layer {
  static constexpr int kernel = Kernel;
  static constexpr int stride = Stride;
  /// 32 KiB of input.
  static constexpr int images = InChannels / 16;
  using In = Tile<InChannels, 512 / InChannels, images>;
  using Out = Tile<OutChannels, In::side / Stride, images>;

  static bool is(const ConvShape& shape) {
    return shape.in.height == In::side && shape.in.width == In::side &&
           shape.in.channels == InChannels && shape.out_channels == OutChannels &&
           shape.kernel == Kernel && shape.stride == Stride;
  }
  static int tiles(const ConvShape& shape) { return (shape.in.count + images - 1) / images; }
};

template <class Body>
void each_layer(Body body) {
  body(Layer<16, 16, 3, 1>());
  body(Layer<16, 32, 3, 2>());
  body(Layer<16, 32, 1, 2>());
  body(Layer<32, 32, 3, 1>());
  body(Layer<32, 64, 3, 2>());
  body(Layer<32, 64, 1, 2>());
  body(Layer<64, 64, 3, 1>());
}

/// A warp's share of a product of `Pixels` by `Made` channels: `down` × `across` squares of 16×16
/// at a time, always in the same channels. A lane holds four channels of two pixels of each.
template <int Pixels, int Made>
struct Patch {
  static constexpr int across = Made > 16 ? 2 : 1;
  static constexpr int side_by_side = Made / 16 / across;
  static constexpr int down = Pixels / 16 * side_by_side / warps < 4 / across ? 2 : 4 / across;
  /// The pixels that all the warps cover at once.
  static constexpr int sweep = 16 * down * warps / side_by_side;

  float c[down][across][2][4] = {};

  __device__ static unsigned first_pixel() { return threadIdx.x / 32 / side_by_side * 16 * down; }
  __device__ static int first_square() {
    return static_cast<int>(threadIdx.x / 32 % side_by_side * across);
  }

  /// Calls `body(m, half, n, pixel, channel)` for each of this lane's quartets, from pixel `first`.
  template <class Body>
  __device__ static void each_quartet(unsigned first, Body body) {
#pragma unroll
    for (int i = 0; i < 2 * down * across; ++i) {
      const int row = i / across;
      body(row / 2, row % 2, i % across, first + 8 * row + threadIdx.x % 32 / 4,
           (first_square() + i % across) * 16 + threadIdx.x % 4 * 4);
    }
  }

  __device__ uint2 quartet(int m, int half, int n) const {
    return {pack(c[m][n][0][2 * half], c[m][n][0][2 * half + 1]),
            pack(c[m][n][1][2 * half], c[m][n][1][2 * half + 1])};
  }
  __device__ void set_quartet(int m, int half, int n, uint2 values) {
    c[m][n][0][2 * half] = low_of(values.x);
    c[m][n][0][2 * half + 1] = high_of(values.x);
    c[m][n][1][2 * half] = low_of(values.y);
    c[m][n][1][2 * half + 1] = high_of(values.y);
  }

  /// Adds one tap's product, for the pixels from `first` of `tile`, which is shifted by the tap.
  template <class Source, int Step>
  __device__ void add_tap(const uint4* tile, unsigned first, const void* fragments, int tap) {
    constexpr int depth = Source::channels / 16;
    const unsigned lane = threadIdx.x % 32;
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      uint4 b[across];
#pragma unroll
      for (int n = 0; n < across; ++n)
        b[n] = __ldg(static_cast<const uint4*>(fragments) +
                     ((tap * depth + k) * (Made / 16) + first_square() + n) * 32 + lane);
#pragma unroll
      for (int m = 0; m < down; ++m) {
        const Fragments a = load_fragments(tile + (2 * k + lane / 16) * Source::plane +
                                           Source::template slot<Step>(first + 16 * m + lane % 16));
#pragma unroll
        for (int n = 0; n < across; ++n) {
          multiply_add(c[m][n][0], a, b[n].x, b[n].y);
          multiply_add(c[m][n][1], a, b[n].z, b[n].w);
        }
      }
    }
  }
};

/// Σa and Σa·b in each channel of a Patch.
template <class P>
struct PatchSums {
  float sums[2][P::across][4] = {};

  __device__ void add(int n, uint2 a, uint2 b) {
    const Octet both = unpack({a.x, a.y, b.x, b.y});
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      sums[0][n][i] += both[i];
      sums[1][n][i] = fmaf(both[i], both[4 + i], sums[1][n][i]);
    }
  }

  template <class Settle>
  __device__ void total(const Totals& totals, Settle settle) {
    constexpr int held = 16 * P::across;
    constexpr int channels = held * P::side_by_side;
    __shared__ float of_warp[warps][2][held];
    const int t = static_cast<int>(threadIdx.x);
#pragma unroll
    for (int i = 0; i < 8 * P::across; ++i) {
      float sum = sums[i % 2][i / 8][i / 2 % 4];
      for (int other = 4; other < 32; other *= 2) sum += __shfl_xor_sync(~0U, sum, other);
      if (t % 32 < 4) of_warp[t / 32][i % 2][i / 8 * 16 + t % 4 * 4 + i / 2 % 4] = sum;
    }
    __syncthreads();
    float part = 0;
    for (int w = t % channels / held; w < warps && t < 2 * channels; w += P::side_by_side)
      part += of_warp[w][t / channels][t % held];
    total_over_blocks(totals, channels, part, settle);
  }
};

}  // namespace genbound::gpu
