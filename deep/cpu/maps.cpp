#include "base/simd.hpp"
#include "deep/cpu/convolution.hpp"
#include "deep/cpu/elements.hpp"
#include "deep/cpu/parallel.hpp"
#include "deep/cpu/steps.hpp"
#include "deep/formulas.hpp"

/// The operations on maps that take each image by itself.
namespace genbound::deep::cpu {
namespace {

/// The step that calls `body<T>(image)` for each image.
template <class Body>
Step for_images(int count, Precision precision, const Body& body) {
  return with_element(precision, [&]<class T>() -> Step {
    return [count, body] {
      constexpr int together = 4;
      in_parallel(parts_of(count, together), [&](int i, int /*slot*/) {
        for (int n = i * together; n < std::min(count, (i + 1) * together); ++n)
          body.template operator()<T>(n);
      });
    };
  });
}

/// Calls `body(output, corners)` with the offsets of each pooled pixel of an image and of its
/// window. A half window repeats its pixels.
template <class Body>
void each_window(const MaxPool& op, int image, const Body& body) {
  const MapShape in = op.in;
  std::size_t output = image * image_size(op.out());
  for (int row = 0; row < in.height; row += 2) {
    const std::size_t down = row + 1 < in.height ? times(in.width, in.channels) : 0;
    for (int column = 0; column < in.width; column += 2, output += in.channels) {
      const std::size_t right = column + 1 < in.width ? in.channels : 0;
      const std::size_t at = image * image_size(in) + times(row * in.width + column, in.channels);
      body(output, std::array{at, at + right, at + down, at + down + right});
    }
  }
}

/// The first, unless the second is larger.
float larger(float a, float b) {
  return b > a ? b : a;
}

}  // namespace

Step plan(const LoadBatch& op, Context& context) {
  std::vector<std::array<float, 256>> values(op.shape.channels);
  for (int c = 0; c < op.shape.channels; ++c) {
    for (int pixel = 0; pixel < 256; ++pixel) values[c][pixel] = normalised_pixel(op, pixel, c);
  }
  const Precision precision = op.flat ? Precision::fp32 : context.options.precision;
  return for_images(op.shape.count, precision, [op, values]<class T>(int n) {
    const auto [count, height, width, channels] = op.shape;
    const std::size_t pixel_step = op.flat ? 1 : op.stored_channels;
    const std::size_t channel_step = op.flat ? times(height, width) : 1;
    const std::size_t size = times(height, width) * (op.flat ? channels : op.stored_channels);
    const std::uint8_t* image =
        op.images + op.order[op.cursor->position + n] * image_size(op.shape);
    const Crop crop = crop_of(op, n);
    T* out = static_cast<T*>(op.out) + n * size;
    if (size > image_size(op.shape)) std::fill_n(out, size, T(0.0F));
    for (int row = 0; row < height; ++row) {
      const std::uint8_t* line = image + times(crop.source_row(row, height), width) * channels;
      for (int column = 0; column < width; ++column, out += pixel_step) {
        const std::uint8_t* pixel = line + times(crop.source_column(column, width), channels);
        for (int c = 0; c < channels; ++c) set(out[c * channel_step], values[c][pixel[c]]);
      }
    }
  });
}

Step plan(const MaxPool& op, Context& context) {
  return for_images(op.in.count, context.options.precision, [op]<class T>(int n) {
    const auto* x = static_cast<const T*>(op.x);
    auto* y = static_cast<T*>(op.y);
    each_window(op, n, [&](std::size_t output, std::array<std::size_t, 4> at) {
      each(op.in.channels, [=](std::size_t c) {
        const float upper = larger(get(x[at[0] + c]), get(x[at[1] + c]));
        set(y[output + c], larger(larger(upper, get(x[at[2] + c])), get(x[at[3] + c])));
      });
    });
  });
}

Step plan(const MaxPoolBackward& op, Context& context) {
  return for_images(op.forward.in.count, context.options.precision, [op]<class T>(int n) {
    const auto* x = static_cast<const T*>(op.forward.x);
    const auto* dy = static_cast<const T*>(op.dy);
    auto* dx = static_cast<T*>(op.dx);
    each_window(op.forward, n, [&](std::size_t output, std::array<std::size_t, 4> at) {
      each(op.forward.in.channels, [=](std::size_t c) {
        float best = get(x[at[0] + c]);
        int winner = 0;
        for (int corner = 1; corner < 4; ++corner) {
          winner = get(x[at[corner] + c]) > best ? corner : winner;
          best = larger(best, get(x[at[corner] + c]));
        }
        const float slope = get(dy[output + c]);
        // Backwards, so that a repeated pixel ends with the value of its first place.
        for (int corner = 3; corner >= 0; --corner)
          set(dx[at[corner] + c], corner == winner ? slope : 0);
      });
    });
  });
}

Step plan(const AveragePool& op, Context& context) {
  return for_images(op.in.count, context.options.precision, [op]<class T>(int n) {
    const int pixels = op.in.height * op.in.width;
    const T* x = static_cast<const T*>(op.x) + n * image_size(op.in);
    float* y = op.y + times(n, op.in.channels);
    std::fill_n(y, op.in.channels, 0.0F);
    for (int pixel = 0; pixel < pixels; ++pixel, x += op.in.channels)
      each(op.in.channels, [=](std::size_t c) { y[c] += get(x[c]); });
    each(op.in.channels, [=](std::size_t c) { y[c] /= static_cast<float>(pixels); });
  });
}

Step plan(const AveragePoolBackward& op, Context& context) {
  return for_images(op.in.count, context.options.precision, [op]<class T>(int n) {
    const int pixels = op.in.height * op.in.width;
    const float* dy = op.dy + times(n, op.in.channels);
    T* dx = static_cast<T*>(op.dx) + n * image_size(op.in);
    each(op.in.channels, [=](std::size_t c) { set(dx[c], dy[c] / static_cast<float>(pixels)); });
    for (int pixel = 1; pixel < pixels; ++pixel)
      std::copy_n(dx, op.in.channels, dx + times(pixel, op.in.channels));
  });
}

}  // namespace genbound::deep::cpu
