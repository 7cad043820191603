#include "deep/cpu/convolution.hpp"
#include "deep/cpu/norm_passes.hpp"
#include "deep/cpu/parallel.hpp"
#include "deep/cpu/steps.hpp"

namespace genbound::deep::cpu {
namespace {

/// One pass of a ConvNorm on maps of T. The batch is cut into chunks that fit the cache, and runs
/// of chunks form slabs. A thread takes a whole slab, and the slabs' sums are added in order, so
/// nothing depends on the threads.
template <class T>
class Layer {
 public:
  Layer(const ConvNorm& op, Pass pass, Context& context)
      : op_(op),
        out_(op.shape.out()),
        length_(times(out_.width, out_.channels)),
        scratch_(context.scratch),
        convolution_(choose_convolution(op.shape, pass, context.options)),
        needs_(convolution_->needs()),
        chunks_(parts_of(out_.count, needs_.images)),
        slabs_(std::min(chunks_, max_slabs)) {
    z_ = needs_.local.add<T>(needs_.images * image_size(out_));
    row_sums_ = needs_.local.add<float>(2 * length_);
    coefficients_ = needs_.shared.add<float>(5 * length_);
    slab_sums_ = needs_.shared.add<Sums>(times(slabs_, out_.channels));
    partials_ = needs_.shared.add<float>(slabs_ * needs_.partial_size);
    locals_ = needs_.shared.add<std::byte>(slabs_ * needs_.local.bytes);
    context.scratch.reserve(needs_.shared.bytes);
  }

  /// The running statistics are known beforehand, so z never leaves the cache.
  void evaluate() const {
    convolution_->pack(op_.filter, shared());
    for (int c = 0; c < out_.channels; ++c) settle_moments(op_, c, 0, 0);
    const Coefficients k = spread_moments();
    each_chunk([&](Chunk chunk, int /*slab*/, int image) {
      chunk.next = {after(chunk, image, op_.x, op_.shape.in), after(chunk, image, op_.y, out_),
                    after(chunk, image, op_.shortcut, out_)};
      T* z = z_.in(chunk.local);
      convolution_->forward(chunk, input(op_.x, image), z);
      normalise(rows(chunk), k, z, output(op_.shortcut, image), op_.relu, output(op_.y, image));
    });
  }

  void forward() const {
    convolution_->pack(op_.filter, shared());
    each_chunk([&](Chunk chunk, int slab, int image) {
      chunk.next = {after(chunk, image, op_.x, op_.shape.in), after(chunk, image, op_.z, out_)};
      convolution_->forward(chunk, input(op_.x, image), output(op_.z, image));
      const T* pivot = output(op_.z, first_image(slab));
      float* sums = row_sums(chunk);
      add_moments<T>(rows(chunk), output(op_.z, image), pivot, sums, sums + length_);
      if (chunk.last) close_slab(slab, sums, pivot);
    });
    for (int c = 0; c < out_.channels; ++c) {
      const auto [mean, square] = means(c);
      const double variance = std::max(square - mean * mean, 0.0);
      settle_moments(op_, c, static_cast<float>(mean), static_cast<float>(variance));
    }
    const Coefficients k = spread_moments();
    each_chunk(
        [&](const Chunk& chunk, int /*slab*/, int image) {
          normalise<T>(rows(chunk), k, output(op_.z, image), output(op_.shortcut, image), op_.relu,
                       output(op_.y, image));
        },
        Order::last_first);
  }

  void backward(const ConvNormBackward& op) const {
    const Coefficients k = spread_moments();
    const bool gated = op_.relu && op_.shortcut == nullptr;
    each_chunk(
        [&](const Chunk& chunk, int slab, int image) {
          const T* z = output(op_.z, image);
          T* dy = output(op.dy, image);
          float* sums = row_sums(chunk);
          if (op_.relu && !gated) {
            add_slopes(rows(chunk), k, z, gate_in_place<T>(output(op_.y, image), dy), sums,
                       sums + length_);
          } else {
            add_slopes(rows(chunk), k, z, gate(k, z, dy, gated), sums, sums + length_);
          }
          if (chunk.last) close_slab(slab, sums, nullptr);
        },
        Order::last_first);
    settle_slopes(op, k);

    convolution_->pack(op_.filter, shared());
    each_chunk([&](Chunk chunk, int slab, int image) {
      const T* z = output(op_.z, image);
      chunk.next = {after(chunk, image, op_.z, out_), after(chunk, image, op.dy, out_),
                    after(chunk, image, op_.x, op_.shape.in),
                    after(chunk, image, op.dx, op_.shape.in)};
      T* dz = z_.in(chunk.local);
      denormalise(rows(chunk), k, z, gate<T>(k, z, output(op.dy, image), gated), dz);
      convolution_->backward(chunk, input(op_.x, image),
                             {dz, input(op.dx, image), op.adds_to_dx, partial(slab)});
    });
    in_pieces(needs_.partial_size, [&](std::size_t first, std::size_t count) {
      float* sum = partial(0) + first;
      for (int slab = 1; slab < slabs_; ++slab) {
        const float* term = partial(slab) + first;
        each_value({1, count}, [=](std::size_t at, std::size_t /*i*/) { sum[at] += term[at]; });
      }
    });
    convolution_->unpack(partial(0), op.d_filter, shared());
  }

 private:
  /// Of z and z², or of g and g·(z − mean).
  using Sums = std::array<double, 2>;
  /// A pass that starts where the one before ended finds part of the maps in the cache.
  enum class Order { first_first, last_first };

  std::byte* shared() const { return scratch_.data(); }
  float* partial(int slab) const { return partials_.in(shared()) + slab * needs_.partial_size; }
  Rows rows(const Chunk& chunk) const { return {times(chunk.images, out_.height), length_}; }
  int first_image(int slab) const {
    return std::min(slab * chunks_ / slabs_ * needs_.images, out_.count);
  }

  /// An image of a map that may be null.
  template <class Void>
  static auto* image_of(Void* map, const MapShape& shape, int image) {
    using Element = std::conditional_t<std::is_const_v<Void>, const T, T>;
    return map != nullptr ? static_cast<Element*>(map) + image * image_size(shape) : nullptr;
  }
  auto* input(auto* map, int image) const { return image_of(map, op_.shape.in, image); }
  auto* output(auto* map, int image) const { return image_of(map, out_, image); }

  /// The part of a map that belongs to the slab's next chunk.
  auto after(const Chunk& chunk, int image, const void* map, const MapShape& shape) const {
    const int next = image + chunk.images;
    if (map == nullptr || chunk.last) return std::span<const std::byte>();
    const int images = std::min(needs_.images, out_.count - next);
    return std::as_bytes(std::span(image_of(map, shape, next), images * image_size(shape)));
  }

  /// Calls `body(chunk, slab, the chunk's first image)`.
  template <class Body>
  void each_chunk(const Body& body, Order order = Order::first_first) const {
    in_parallel(slabs_, [&](int i, int slot) {
      const int slab = order == Order::first_first ? i : slabs_ - 1 - i;
      const int first = first_image(slab);
      const int end = first_image(slab + 1);
      std::byte* local = locals_.in(shared()) + slot * needs_.local.bytes;
      for (int image = first; image < end; image += needs_.images) {
        const int images = std::min(needs_.images, end - image);
        body(Chunk{images, image == first, image + images == end, slot, shared(), local}, slab,
             image);
      }
    });
  }

  /// Two rows of sums, which start each slab at zero.
  float* row_sums(const Chunk& chunk) const {
    float* sums = row_sums_.in(chunk.local);
    if (chunk.first) std::fill_n(sums, 2 * length_, 0.0F);
    return sums;
  }

  /// Adds the rows of sums up by channel, and undoes the pivot if there was one.
  void close_slab(int slab, const float* sums, const T* pivot) const {
    const auto n = static_cast<double>(first_image(slab + 1) - first_image(slab)) * out_.height;
    Sums* totals = slab_sums_.in(shared()) + times(slab, out_.channels);
    std::fill_n(totals, out_.channels, Sums{});
    for (std::size_t i = 0; i < length_;) {
      for (int c = 0; c < out_.channels; ++c, ++i) {
        const double shift = pivot != nullptr ? get(pivot[i]) : 0;
        totals[c][0] += sums[i] + n * shift;
        totals[c][1] += sums[length_ + i] + shift * (2.0 * sums[i] + n * shift);
      }
    }
  }

  Sums means(int c) const {
    Sums total{};
    for (int slab = 0; slab < slabs_; ++slab) {
      const Sums& sums = slab_sums_.in(shared())[slab * out_.channels + c];
      total = {total[0] + sums[0], total[1] + sums[1]};
    }
    const auto pixels = static_cast<double>(out_.pixels());
    return {total[0] / pixels, total[1] / pixels};
  }

  void spread(float* row, int c, double value) const {
    for (std::size_t i = c; i < length_; i += out_.channels) row[i] = static_cast<float>(value);
  }

  Coefficients spread_moments() const {
    float* row = coefficients_.in(shared());
    for (int kind = 0; kind < 3; ++kind) {
      for (int c = 0; c < out_.channels; ++c)
        spread(row + kind * length_, c, op_.moments[kind * out_.channels + c]);
    }
    return {row, row + length_, row + 2 * length_, row + 3 * length_, row + 4 * length_};
  }

  void settle_slopes(const ConvNormBackward& op, const Coefficients& k) const {
    const auto pixels = static_cast<double>(out_.pixels());
    for (int c = 0; c < out_.channels; ++c) {
      const auto [mean, product] = means(c);
      const double inverse = op_.moments[3 * out_.channels + c];
      op.d_beta[c] = static_cast<float>(mean * pixels);
      op.d_gamma[c] = static_cast<float>(product * inverse * pixels);
      spread(k.slope, c, -op_.moments[c] * product * inverse * inverse);
      spread(k.offset, c, -op_.moments[c] * mean);
    }
  }

  ConvNorm op_;
  MapShape out_;
  /// Of a row of the output.
  std::size_t length_;
  const Block& scratch_;
  std::shared_ptr<const Convolution> convolution_;
  Convolution::Needs needs_;
  int chunks_, slabs_;
  Place<T> z_;
  Place<float> row_sums_, coefficients_, partials_;
  Place<Sums> slab_sums_;
  Place<std::byte> locals_;
};

}  // namespace

Step plan(const ConvNorm& op, Context& context) {
  return with_element(context.options.precision, [&]<class T>() -> Step {
    const Layer<T> layer(op, Pass::forward, context);
    if (op.statistics == Statistics::running) return [layer] { layer.evaluate(); };
    return [layer] { layer.forward(); };
  });
}

Step plan(const ConvNormBackward& op, Context& context) {
  return with_element(context.options.precision, [&]<class T>() -> Step {
    const Layer<T> layer(op.forward, op.dx != nullptr ? Pass::backward : Pass::filter_only,
                         context);
    return [layer, op] { layer.backward(op); };
  });
}

}  // namespace genbound::deep::cpu
