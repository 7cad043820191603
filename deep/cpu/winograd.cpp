#include "deep/cpu/own_convolution.hpp"
#include "deep/cpu/winograd_bands.hpp"

namespace genbound::deep::cpu {
namespace {

using namespace winograd;

/// The values of a transformed tile. Each has a matrix of its own, with a row for each tile.
constexpr int points = 36;

/// An odd number of cache lines, so that a tile's points fall in different sets of the cache.
std::size_t stack_step(std::size_t size) {
  return (parts_of<std::size_t>(size, 16) | 1U) * 16;
}

/// Consecutive rows of tiles, counted through the chunk's images.
struct Bands {
  int first;
  int count;
};

/// With U = G·g·Gᵀ for the filter and V = Bᵀ·x·B for a 6×6 window, a 4×4 tile of z is Aᵀ(V·U)A:
/// 36 products for each pair of channels, not 144. The backward pass is that map's transpose: with
/// M = A·dz·Aᵀ, the gradient of U is Vᵀ·M and that of V is M·Uᵀ. The maps are of T, and the
/// arithmetic is fp32.
template <class T>
class Winograd : public OwnConvolution {
 public:
  Winograd(const ConvShape& shape, Pass pass)
      : OwnConvolution(shape, pass),
        down_(parts_of(shape.in.height, 4)),
        across_(parts_of(shape.in.width, 4)) {
    const int widest = std::max(inputs_, outputs_);
    // Narrow layers must keep their tiles in the cache; wide ones must read U seldom.
    const int tiles = widest <= 32 ? 16 : widest <= 256 ? 32 : 64;
    bands_ = parts_of(tiles, across_);
    needs_.images = images_for(shape, bands_, down_);
    filter_step_ = stack_step(std::max(Panels::packed_size(lanes_, inputs_, outputs_),
                                       Panels::packed_size(lanes_, outputs_, inputs_)));
    tiles_step_ =
        stack_step(times(bands_, across_) * std::max(pitch_for(inputs_), pitch_for(outputs_)));
    filter_ = needs_.shared.add<float>(points * filter_step_);
    zeros_ = needs_.shared.add<T>(row_size());
    discarded_ = needs_.local.add<T>(row_size());
    line_step_ = stack_step(times(4 * across_ + 2, widest));
    lines_ = needs_.local.add<float>(6 * line_step_);
    tiles_ = needs_.local.add<float>((points + 1) * tiles_step_);
    if (pass == Pass::forward) return;
    dz_tiles_ = needs_.local.add<float>(points * tiles_step_);
    d_filter_ = needs_.local.add<float>(points * filter_step_);
  }

  void pack(const float* filter, std::byte* shared) const override {
    std::fill_n(zeros_.in(shared), row_size(), T(0.0F));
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
            std::array<float, times(9, lanes_of<V>)> taps;
            for (int lane = 0; lane < lanes_of<V>; ++lane) {
              for (int tap = 0; tap < 9; ++tap)
                taps[tap * lanes_of<V> + lane] = get(T(from[lane * column_step + tap]));
            }
            both_ways<from_filter<V>, V, 3, 6>(taps.data(), lanes_of<V>, packed.at(row, c),
                                               filter_step_);
          }
        }
      });
    });
  }

  void forward(const Chunk& chunk, const void* x, void* z) const override {
    // Each point's product goes where the point before it lay, which is still in the cache.
    const Stack v{tiles_.in(chunk.local) + tiles_step_, tiles_step_, pitch_for(inputs_)};
    const Stack m{tiles_.in(chunk.local), tiles_step_, pitch_for(outputs_)};
    Lookahead lookahead(chunk, blocks(chunk) * points);
    each_block(chunk, [&](const Bands& bands) {
      gather<6>(chunk, bands, static_cast<const T*>(x), v);
      for (int point = 0; point < points; ++point) {
        lookahead.fetch_part();
        multiply({bands.count * across_, inputs_, outputs_}, {v[point], v.pitch, 1},
                 filter_at(chunk.shared, point), Panels::row_major(m[point], lanes_, m.pitch),
                 false);
      }
      scatter<4>(chunk, bands, m, static_cast<T*>(z), false);
    });
  }

  void backward(const Chunk& chunk, const void* x, const Gradients& gradients) const override {
    const Stack v{tiles_.in(chunk.local), tiles_step_, pitch_for(inputs_)};
    const Stack m{dz_tiles_.in(chunk.local), tiles_step_, pitch_for(outputs_)};
    float* d_filter = d_filter_.in(chunk.local);
    auto* dx = static_cast<T*>(gradients.dx);
    Lookahead lookahead(chunk, blocks(chunk) * points);
    each_block(chunk, [&](const Bands& bands) {
      gather<6>(chunk, bands, static_cast<const T*>(x), v);
      gather<4>(chunk, bands, static_cast<const T*>(gradients.dz), m);
      for (int point = 0; point < points; ++point) {
        lookahead.fetch_part();
        multiply({inputs_, bands.count * across_, outputs_}, {v[point], 1, v.pitch},
                 Panels::row_major(m[point], lanes_, m.pitch),
                 Panels::packed(d_filter + point * filter_step_, lanes_, inputs_),
                 !chunk.first || bands.first > 0);
        if (dx == nullptr) continue;
        multiply({bands.count * across_, outputs_, inputs_}, {m[point], m.pitch, 1},
                 filter_at(chunk.shared, point), Panels::row_major(v[point], lanes_, v.pitch),
                 false);
      }
      if (dx != nullptr) scatter<6>(chunk, bands, v, dx, gradients.adds_to_dx);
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

  int blocks(const Chunk& chunk) const { return parts_of(chunk.images * down_, bands_); }

  template <class Body>
  void each_block(const Chunk& chunk, const Body& body) const {
    const int bands = chunk.images * down_;
    const int size = parts_of(bands, blocks(chunk));
    for (int first = 0; first < bands; first += size)
      body(Bands{first, std::min(size, bands - first)});
  }

  /// The rows of a map that a band reads (6) or gives (4). Those outside it point to `outside`.
  template <int Side, class Element>
  std::array<Element*, Side> rows_of(int band, Element* map, std::size_t length,
                                     Element* outside) const {
    const int height = shape_.in.height;
    const int top = band % down_ * 4 - (Side - 4) / 2;
    std::array<Element*, Side> rows;
    for (int i = 0; i < Side; ++i) {
      const bool inside = top + i >= 0 && top + i < height;
      rows[i] = inside ? map + (band / down_ * height + top + i) * length : outside;
    }
    return rows;
  }

  template <int Side>
  BandShape band_shape() const {
    return {times(1, Side == 6 ? inputs_ : outputs_), shape_.in.width, across_, line_step_};
  }

  /// V from x (6), or M from dz (4).
  template <int Side>
  void gather(const Chunk& chunk, const Bands& bands, const T* map, Stack stack) const {
    const BandShape shape = band_shape<Side>();
    with_lanes(lanes_, [&]<class V>() {
      for (int band = bands.first; band < bands.first + bands.count; ++band) {
        const auto rows =
            rows_of<Side, const T>(band, map, shape.length(), zeros_.in(chunk.shared));
        gather_band<V, Side>(shape, rows, lines_.in(chunk.local), stack);
        stack.data += across_ * stack.pitch;
      }
    });
  }

  /// z from V·U (4), or dx from the gradient of V (6).
  template <int Side>
  void scatter(const Chunk& chunk, const Bands& bands, Stack stack, T* map, bool adds) const {
    const BandShape shape = band_shape<Side>();
    with_lanes(lanes_, [&]<class V>() {
      for (int band = bands.first; band < bands.first + bands.count; ++band) {
        const auto rows = rows_of<Side>(band, map, shape.length(), discarded_.in(chunk.local));
        float* lines = lines_.in(chunk.local);
        scatter_along<V, Side>(shape, stack, lines);
        if (Side == 6 && adds) {
          scatter_down<V, Side, 6>(shape, lines, rows);
        } else if (Side == 6 && band % down_ > 0) {
          scatter_down<V, Side, 2>(shape, lines, rows);
        } else {
          scatter_down<V, Side, 0>(shape, lines, rows);
        }
        stack.data += across_ * stack.pitch;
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
          both_ways<to_filter<V>, V, 6, 3>(from, filter_step_, to, tap_step);
        }
      }
    });
  }

  /// Tiles along each side of an image, and the most bands in one product.
  int down_, across_, bands_;
  std::size_t filter_step_, tiles_step_, line_step_;
  Place<T> zeros_, discarded_;
  Place<float> filter_, lines_, tiles_, dz_tiles_, d_filter_;
};

}  // namespace

std::unique_ptr<Convolution> winograd_convolution(const ConvShape& shape, Pass pass,
                                                  Precision precision) {
  return with_element(precision, [&]<class T>() -> std::unique_ptr<Convolution> {
    return std::make_unique<Winograd<T>>(shape, pass);
  });
}

}  // namespace genbound::deep::cpu
