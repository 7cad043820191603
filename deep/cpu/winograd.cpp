#include "deep/cpu/own_convolution.hpp"
#include "deep/cpu/winograd_transforms.hpp"

namespace genbound::deep::cpu {
namespace {

using namespace winograd;

/// The values of a transformed tile. Each has a matrix of its own, with a row for each tile.
constexpr int points = 36;

int knob(const char* name, int value) {
  const char* text = std::getenv(name);
  return text ? std::atoi(text) : value;
}

/// The matrices of all points.
struct Stack {
  float* data;
  std::size_t step;
  std::size_t pitch;

  float* operator[](int point) const { return data + point * step; }
};

/// An odd number of cache lines, so that a tile's points fall in different sets of the cache.
std::size_t stack_step(std::size_t size) {
  return (parts_of<std::size_t>(size, 16) | 1U) * 16;
}

/// Consecutive tiles of a chunk.
struct Tiles {
  int first;
  int count;
};

/// A square of pixels that may reach past the map's edges.
template <class T, int Side>
struct Window {
  std::array<T*, Side> rows;
  /// From a row's start to each column. Negative outside the map.
  std::array<std::ptrdiff_t, Side> columns;
};

/// With U = G·g·Gᵀ for the filter and V = Bᵀ·x·B for a 6×6 window, a 4×4 tile of z is Aᵀ(V·U)A:
/// 36 products for each pair of channels, not 144. The backward pass is that map's transpose: with
/// M = A·dz·Aᵀ, the gradient of U is Vᵀ·M and that of V is M·Uᵀ.
class Winograd : public OwnConvolution {
 public:
  Winograd(const ConvShape& shape, Pass pass)
      : OwnConvolution(shape, pass),
        down_(parts_of(shape.in.height, 4)),
        across_(parts_of(shape.in.width, 4)) {
    const int widest = std::max(inputs_, outputs_);
    block_ = widest <= 16   ? knob("B16", 16)
             : widest <= 32 ? knob("B32", 16)
             : widest <= 64 ? knob("B64", 32)
                            : knob("B128", 32);
    if (pass != Pass::forward) block_ *= knob("BB", 1);
    needs_.images = images_for(shape, block_, down_ * across_);
    filter_step_ = stack_step(std::max(Panels::packed_size(lanes_, inputs_, outputs_),
                                       Panels::packed_size(lanes_, outputs_, inputs_)));
    tiles_step_ = stack_step(block_ * std::max(pitch_for(inputs_), pitch_for(outputs_)));
    filter_ = needs_.shared.add<float>(points * filter_step_);
    zeros_ = needs_.shared.add<float>(row_size());
    discarded_ = needs_.local.add<float>(row_size());
    tiles_ = needs_.local.add<float>((points + 1) * tiles_step_);
    if (pass == Pass::forward) return;
    dz_tiles_ = needs_.local.add<float>(points * tiles_step_);
    d_filter_ = needs_.local.add<float>(points * filter_step_);
  }

  void pack(const float* filter, std::byte* shared) const override {
    std::fill_n(zeros_.in(shared), row_size(), 0.0F);
    if (pass_ == Pass::filter_only) return;
    const bool forward = pass_ == Pass::forward;
    const int columns = forward ? outputs_ : inputs_;
    const std::size_t row_step = times(forward ? 1 : inputs_, 9);
    const std::size_t column_step = times(forward ? inputs_ : 1, 9);
    const Panels packed = filter_at(shared, 0);
    in_parallel(parts_of(columns, 2 * lanes_), [&](int panel, int /*slot*/) {
      with_lanes(lanes_, [&]<class V>() {
        const int first = panel * 2 * lanes_of<V>;
        for (int row = 0; row < (forward ? inputs_ : outputs_); ++row) {
          for (int c = first; c < std::min(columns, first + 2 * lanes_of<V>); c += lanes_of<V>) {
            const float* from = filter + row * row_step + c * column_step;
            std::array<std::array<float, lanes_of<V>>, 9> taps;
            for (int lane = 0; lane < lanes_of<V>; ++lane) {
              for (int tap = 0; tap < 9; ++tap) taps[tap][lane] = from[lane * column_step + tap];
            }
            both_ways<from_filter<V>, V, 3, 6>(
                [&](int i, int j) { return load<V>(taps[3 * i + j].data()); },
                to_points<V>(packed.at(row, c), filter_step_));
          }
        }
      });
    });
  }

  void forward(const Chunk& chunk, const void* x, void* z) const override {
    // Each point's product goes where the point before it lay, which is still in the cache.
    const Stack v{tiles_.in(chunk.local) + tiles_step_, tiles_step_, pitch_for(inputs_)};
    const Stack m{tiles_.in(chunk.local), tiles_step_, pitch_for(outputs_)};
    each_block(chunk, [&](const Tiles& tiles) {
      gather<6>(chunk, tiles, static_cast<const float*>(x), v);
      for (int point = 0; point < points; ++point) {
        multiply({tiles.count, inputs_, outputs_}, {v[point], v.pitch, 1},
                 filter_at(chunk.shared, point), Panels::row_major(m[point], lanes_, m.pitch),
                 false);
      }
      scatter<4>(chunk, tiles, m, static_cast<float*>(z));
    });
  }

  void backward(const Chunk& chunk, const void* x, const Gradients& gradients) const override {
    const Stack v{tiles_.in(chunk.local), tiles_step_, pitch_for(inputs_)};
    const Stack m{dz_tiles_.in(chunk.local), tiles_step_, pitch_for(outputs_)};
    float* d_filter = d_filter_.in(chunk.local);
    auto* dx = static_cast<float*>(gradients.dx);
    if (dx != nullptr && !gradients.adds_to_dx)
      std::fill_n(dx, chunk.images * image_size(shape_.in), 0.0F);
    each_block(chunk, [&](const Tiles& tiles) {
      gather<6>(chunk, tiles, static_cast<const float*>(x), v);
      gather<4>(chunk, tiles, static_cast<const float*>(gradients.dz), m);
      for (int point = 0; point < points; ++point) {
        multiply({inputs_, tiles.count, outputs_}, {v[point], 1, v.pitch},
                 Panels::row_major(m[point], lanes_, m.pitch),
                 Panels::packed(d_filter + point * filter_step_, lanes_, inputs_),
                 !chunk.first || tiles.first > 0);
        if (dx == nullptr) continue;
        multiply({tiles.count, outputs_, inputs_}, {m[point], m.pitch, 1},
                 filter_at(chunk.shared, point), Panels::row_major(v[point], lanes_, v.pitch),
                 false);
      }
      if (dx != nullptr) scatter<6>(chunk, tiles, v, dx);
    });
    if (chunk.last) to_taps(Panels::packed(d_filter, lanes_, inputs_), by_tap(gradients.partial));
  }

 private:
  std::size_t row_size() const { return times(shape_.in.width, std::max(inputs_, outputs_)); }

  /// U, or Uᵀ for the backward pass.
  Panels filter_at(std::byte* shared, int point) const {
    return Panels::packed(filter_.in(shared) + point * filter_step_, lanes_,
                          pass_ == Pass::forward ? inputs_ : outputs_);
  }

  template <class V>
  static auto from_points(const float* first, std::size_t step) {
    return [=](int i, int j) { return load<V>(first + (6 * i + j) * step); };
  }
  template <class V>
  static auto to_points(float* first, std::size_t step) {
    return [=](int i, int j, const V& value) { store(first + (6 * i + j) * step, value); };
  }

  template <class Body>
  void each_block(const Chunk& chunk, const Body& body) const {
    const int tiles = chunk.images * down_ * across_;
    const int size = parts_of(tiles, parts_of(tiles, block_));
    for (int first = 0; first < tiles; first += size)
      body(Tiles{first, std::min(size, tiles - first)});
  }

  /// A side of 6 is a tile's input, and 4 its output. Rows outside the map point to `outside`.
  template <int Side, class T>
  [[gnu::always_inline]] Window<T, Side> window_of(int tile, T* map, T* outside) const {
    const std::ptrdiff_t channels = Side == 6 ? inputs_ : outputs_;
    const int height = shape_.in.height;
    const int width = shape_.in.width;
    const int image = tile / across_ / down_;
    const int top = tile / across_ % down_ * 4 - (Side - 4) / 2;
    const int left = tile % across_ * 4 - (Side - 4) / 2;
    Window<T, Side> window;
#pragma GCC unroll 6
    for (int i = 0; i < Side; ++i) {
      const bool inside = top + i >= 0 && top + i < height;
      window.rows[i] = inside ? map + (image * height + top + i) * channels * width : outside;
      window.columns[i] = left + i < width ? (left + i) * channels : -1;
    }
    return window;
  }

  /// V from x, or M from dz.
  template <int Side>
  void gather(const Chunk& chunk, const Tiles& tiles, const float* map, const Stack& stack) const {
    with_lanes(lanes_, [&]<class V>() {
      const int channels = Side == 6 ? inputs_ : outputs_;
      for (int t = 0; t < tiles.count; ++t) {
        const auto window =
            window_of<Side, const float>(tiles.first + t, map, zeros_.in(chunk.shared));
        for (int c = 0; c < channels; c += lanes_of<V>) {
          const auto read = [&](int i, int j) {
            return window.columns[j] < 0 ? V{} : load<V>(window.rows[i] + window.columns[j] + c);
          };
          const auto write = to_points<V>(stack.data + t * stack.pitch + c, stack.step);
          if constexpr (Side == 6) both_ways<from_input<V>, V, 6, 6>(read, write);
          if constexpr (Side == 4) both_ways<from_output<V>, V, 4, 6>(read, write);
        }
      }
    });
  }

  /// z from V·U, or dx from the gradient of V. The windows of dx overlap, so they are added.
  template <int Side>
  void scatter(const Chunk& chunk, const Tiles& tiles, const Stack& stack, float* map) const {
    with_lanes(lanes_, [&]<class V>() {
      const int channels = Side == 6 ? inputs_ : outputs_;
      for (int t = 0; t < tiles.count; ++t) {
        const auto window = window_of<Side>(tiles.first + t, map, discarded_.in(chunk.local));
        for (int c = 0; c < channels; c += lanes_of<V>) {
          const auto read = from_points<V>(stack.data + t * stack.pitch + c, stack.step);
          const auto write = [&](int i, int j, const V& value) {
            if (window.columns[j] < 0) return;
            float* to = window.rows[i] + window.columns[j] + c;
            store(to, Side == 6 ? load<V>(to) + value : value);
          };
          if constexpr (Side == 6) both_ways<to_input<V>, V, 6, 6>(read, write);
          if constexpr (Side == 4) both_ways<to_output<V>, V, 6, 4>(read, write);
        }
      }
    });
  }

  /// The filter's gradient from that of U.
  void to_taps(const Panels& d_points, const Panels& d_taps) const {
    with_lanes(lanes_, [&]<class V>() {
      const std::size_t tap_step = inputs_ * d_taps.row_step;
      for (int k = 0; k < outputs_; k += lanes_of<V>) {
        const float* from = d_points.at(0, k);
        float* to = d_taps.at(0, k);
        for (int c = 0; c < inputs_; ++c, from += d_points.row_step, to += d_taps.row_step) {
          both_ways<to_filter<V>, V, 6, 3>(
              from_points<V>(from, filter_step_),
              [=](int i, int j, const V& value) { store(to + (3 * i + j) * tap_step, value); });
        }
      }
    });
  }

  /// Tiles along each side of an image, and the most in one product.
  int down_, across_, block_;
  std::size_t filter_step_, tiles_step_;
  Place<float> filter_, zeros_, discarded_, tiles_, dz_tiles_, d_filter_;
};

}  // namespace

std::unique_ptr<Convolution> winograd_convolution(const ConvShape& shape, Pass pass) {
  return std::make_unique<Winograd>(shape, pass);
}

}  // namespace genbound::deep::cpu
