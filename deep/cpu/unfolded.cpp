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
        lines_(parts_of(inputs_ < 8     ? 32
                        : inputs_ < 128 ? 64
                                        : 128,
                        out_.width)) {
    needs_.images = images_for(shape, lines_, out_.height);
    filter_ = needs_.shared.add<float>(std::max(Panels::packed_size(lanes_, depth_, outputs_),
                                                Panels::packed_size(lanes_, outputs_, depth_)));
    windows_ = needs_.local.add<float>(times(lines_, out_.width) * pitch_);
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
    Lookahead lookahead(chunk, parts_of(chunk.images * out_.height, lines_));
    each_block(chunk, [&](int first, int count) {
      lookahead.fetch_part();
      unfold(static_cast<const float*>(x), first, count, windows);
      multiply({count * out_.width, depth_, outputs_}, {windows, pitch_, 1},
               filter_in(chunk.shared),
               Panels::row_major(static_cast<float*>(z) + times(first, out_.width) * outputs_,
                                 lanes_, outputs_),
               false);
    });
  }

  void backward(const Chunk& chunk, const void* x, const Gradients& gradients) const override {
    float* windows = windows_.in(chunk.local);
    auto* dx = static_cast<float*>(gradients.dx);
    if (dx != nullptr && !gradients.adds_to_dx)
      std::fill_n(dx, chunk.images * image_size(shape_.in), 0.0F);
    Lookahead lookahead(chunk, parts_of(chunk.images * out_.height, lines_));
    each_block(chunk, [&](int first, int count) {
      lookahead.fetch_part();
      float* dz = static_cast<float*>(gradients.dz) + times(first, out_.width) * outputs_;
      unfold(static_cast<const float*>(x), first, count, windows);
      multiply({depth_, count * out_.width, outputs_}, {windows, 1, pitch_},
               Panels::row_major(dz, lanes_, outputs_), by_tap(gradients.partial),
               !chunk.first || first > 0);
      if (dx == nullptr) return;
      multiply({count * out_.width, outputs_, depth_}, {dz, times(1, outputs_), 1},
               filter_in(chunk.shared), Panels::row_major(windows, lanes_, pitch_), false);
      fold(windows, first, count, dx);
    });
  }

 private:
  /// Transposed for the backward pass.
  Panels filter_in(std::byte* shared) const {
    return Panels::packed(filter_.in(shared), lanes_, pass_ == Pass::forward ? depth_ : outputs_);
  }

  /// Calls `body(first, count)` for the output's rows, counted through the chunk's images.
  template <class Body>
  void each_block(const Chunk& chunk, const Body& body) const {
    const int lines = chunk.images * out_.height;
    for (int first = 0; first < lines; first += lines_)
      body(first, std::min(lines_, lines - first));
  }

  /// Calls `inside(in windows, in map, size)` for each run of values that a window takes from the
  /// map, and `padding(in windows, size)` for the rest.
  template <class Inside, class Padding>
  [[gnu::always_inline]] void each_run(int first, int count, const Inside& inside,
                                       const Padding& padding) const {
    const auto [images, height, width, channels] = shape_.in;
    const int kernel = shape_.kernel;
    const int stride = shape_.stride;
    const int columns = out_.width;
    const int run = kernel * channels;
    const std::size_t pitch = pitch_;
    for (int line = first; line < first + count; ++line) {
      for (int r = 0; r < kernel; ++r) {
        const int row = line % out_.height * stride - kernel / 2 + r;
        std::size_t window = (line - first) * pitch * columns + times(r, run);
        if (row < 0 || row >= height) {
          for (int i = 0; i < columns; ++i) padding(window + i * pitch, run);
          continue;
        }
        const std::size_t start = times(line / out_.height * height + row, width) * channels;
        int left = -(kernel / 2) * channels;
        for (int i = 0; i < columns; ++i, window += pitch, left += stride * channels) {
          if (left >= 0 && left + run <= width * channels) [[likely]] {
            inside(window, start + left, run);
            continue;
          }
          const int before = std::max(0, -left);
          const int end = std::min(run, width * channels - left);
          padding(window, before);
          inside(window + before, start + left + before, end - before);
          padding(window + end, run - end);
        }
      }
    }
  }

  void unfold(const float* x, int first, int count, float* windows) const {
    with_lanes(lanes_, [&]<class V>() {
      const auto copy = [x, windows](std::size_t window, std::size_t map, int size) {
        const int last = size - lanes_of<V>;
        if (last < 0) [[unlikely]] {
          std::copy_n(x + map, size, windows + window);
          return;
        }
        // The last vector may overlap the one before.
        for (int i = 0; i < last; i += lanes_of<V>)
          store(windows + window + i, load<V>(x + map + i));
        store(windows + window + last, load<V>(x + map + last));
      };
      each_run(first, count, copy, [windows](std::size_t window, int size) {
        std::fill_n(windows + window, size, 0.0F);
      });
    });
  }

  /// The transpose of `unfold`, added to dx.
  void fold(const float* windows, int first, int count, float* dx) const {
    with_lanes(lanes_, [&]<class V>() {
      const auto add = [dx, windows](std::size_t window, std::size_t map, int size) {
        for (int i = 0; i < size; i += lanes_of<V>)
          store(dx + map + i, load<V>(dx + map + i) + load<V>(windows + window + i));
      };
      each_run(first, count, add, [](std::size_t /*window*/, int /*size*/) {});
    });
  }

  MapShape out_;
  int depth_;
  std::size_t pitch_;
  /// Rows of the output in one product.
  int lines_;
  Place<float> filter_, windows_;
};

}  // namespace

std::unique_ptr<Convolution> unfolded_convolution(const ConvShape& shape, Pass pass) {
  return std::make_unique<Unfolded>(shape, pass);
}

}  // namespace genbound::deep::cpu
