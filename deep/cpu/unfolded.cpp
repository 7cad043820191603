#include "deep/cpu/own_convolution.hpp"

namespace genbound::deep::cpu {
namespace {

/// The window of each output pixel is copied to one row of a matrix, which multiplies the filter.
class Unfolded : public OwnConvolution {
 public:
  Unfolded(const ConvShape& shape, Pass pass)
      : OwnConvolution(shape, pass),
        out_(shape.out()),
        depth_(taps_ * inputs_),
        pitch_(pitch_for(depth_)),
        block_(inputs_ < 128 ? 64 : 128) {
    needs_.images = images_for(shape, block_, out_.height * out_.width);
    filter_ = needs_.shared.add<float>(std::max(Panels::packed_size(lanes_, depth_, outputs_),
                                                Panels::packed_size(lanes_, outputs_, depth_)));
    windows_ = needs_.local.add<float>(block_ * pitch_);
  }

  void pack(const float* filter, std::byte* shared) const override {
    if (pass_ == Pass::filter_only) return;
    const bool forward = pass_ == Pass::forward;
    const Panels packed = filter_in(shared);
    const std::size_t lane_step = forward ? depth_ : taps_;
    in_parallel((forward ? outputs_ : inputs_) / lanes_, [&](int group, int /*slot*/) {
      const int first = group * lanes_;
      for (int other = 0; other < (forward ? inputs_ : outputs_); ++other) {
        const float* from = filter + first * lane_step + times(other, forward ? taps_ : depth_);
        for (int tap = 0; tap < taps_; ++tap) {
          float* to = forward ? packed.at(tap * inputs_ + other, first)
                              : packed.at(other, tap * inputs_ + first);
          for (int lane = 0; lane < lanes_; ++lane) to[lane] = from[lane * lane_step + tap];
        }
      }
    });
  }

  void forward(const Chunk& chunk, const void* x, void* z) const override {
    float* windows = windows_.in(chunk.local);
    each_block(chunk, [&](int first, int count) {
      unfold(static_cast<const float*>(x), first, count, windows);
      multiply({count, depth_, outputs_}, {windows, pitch_, 1}, filter_in(chunk.shared),
               Panels::row_major(static_cast<float*>(z) + times(first, outputs_), lanes_, outputs_),
               false);
    });
  }

  void backward(const Chunk& chunk, const void* x, const Gradients& gradients) const override {
    float* windows = windows_.in(chunk.local);
    auto* dx = static_cast<float*>(gradients.dx);
    if (dx != nullptr && !gradients.adds_to_dx)
      std::fill_n(dx, chunk.images * image_size(shape_.in), 0.0F);
    each_block(chunk, [&](int first, int count) {
      float* dz = static_cast<float*>(gradients.dz) + times(first, outputs_);
      unfold(static_cast<const float*>(x), first, count, windows);
      multiply({depth_, count, outputs_}, {windows, 1, pitch_},
               Panels::row_major(dz, lanes_, outputs_), by_tap(gradients.partial),
               !chunk.first || first > 0);
      if (dx == nullptr) return;
      multiply({count, outputs_, depth_}, {dz, times(1, outputs_), 1}, filter_in(chunk.shared),
               Panels::row_major(windows, lanes_, pitch_), false);
      fold(windows, first, count, dx);
    });
  }

 private:
  /// Transposed for the backward pass.
  Panels filter_in(std::byte* shared) const {
    return Panels::packed(filter_.in(shared), lanes_, pass_ == Pass::forward ? depth_ : outputs_);
  }

  template <class Body>
  void each_block(const Chunk& chunk, const Body& body) const {
    const int pixels = chunk.images * out_.height * out_.width;
    for (int first = 0; first < pixels; first += block_)
      body(first, std::min(block_, pixels - first));
  }

  /// For these output pixels, calls `inside(in windows, in map, size)` for each run of values that
  /// a window takes from the map, after `at_edge(in windows)` if it also takes padding.
  template <class Edge, class Inside>
  [[gnu::always_inline]] void each_run(int first, int count, const Edge& at_edge,
                                       const Inside& inside) const {
    const auto [images, height, width, channels] = shape_.in;
    const int kernel = shape_.kernel;
    const int stride = shape_.stride;
    const std::size_t pitch = pitch_;
    int column = first % out_.width;
    int row = first / out_.width % out_.height;
    int image = first / out_.width / out_.height;
    for (int i = 0; i < count; ++i) {
      const int top = row * stride - kernel / 2;
      const int left = column * stride - kernel / 2;
      const int from_row = std::max(0, -top);
      const int rows = std::min(kernel, height - top) - from_row;
      const int from_column = std::max(0, -left);
      const int columns = std::min(kernel, width - left) - from_column;
      if (rows < kernel || columns < kernel) at_edge(i * pitch);
      std::size_t window = i * pitch + times(from_row * kernel + from_column, channels);
      std::size_t map =
          times((image * height + top + from_row) * width + left + from_column, channels);
      for (int r = 0; r < rows; ++r) {
        inside(window, map, columns * channels);
        window += times(kernel, channels);
        map += times(width, channels);
      }
      if (++column < out_.width) continue;
      column = 0;
      if (++row < out_.height) continue;
      row = 0;
      ++image;
    }
  }

  void unfold(const float* x, int first, int count, float* windows) const {
    with_lanes(lanes_, [&]<class V>() {
      each_run(
          first, count, [&](std::size_t window) { std::fill_n(windows + window, depth_, 0.0F); },
          [x, windows](std::size_t window, std::size_t map, int size) {
            if (size < lanes_of<V>) {
              std::copy_n(x + map, size, windows + window);
              return;
            }
            // The last vector may overlap the one before.
            const int last = size - lanes_of<V>;
            for (int i = 0;; i = std::min(i + lanes_of<V>, last)) {
              store(windows + window + i, load<V>(x + map + i));
              if (i == last) break;
            }
          });
    });
  }

  /// The transpose of `unfold`, added to dx.
  void fold(const float* windows, int first, int count, float* dx) const {
    with_lanes(lanes_, [&]<class V>() {
      each_run(
          first, count, [](std::size_t /*window*/) {},
          [dx, windows](std::size_t window, std::size_t map, int size) {
            for (int i = 0; i < size; i += lanes_of<V>)
              store(dx + map + i, load<V>(dx + map + i) + load<V>(windows + window + i));
          });
    });
  }

  MapShape out_;
  int depth_;
  std::size_t pitch_;
  /// Output pixels in one product.
  int block_;
  Place<float> filter_, windows_;
};

}  // namespace

std::unique_ptr<Convolution> unfolded_convolution(const ConvShape& shape, Pass pass) {
  return std::make_unique<Unfolded>(shape, pass);
}

}  // namespace genbound::deep::cpu
